// The parts of a `def` line, whose parameters open at `open`.
import { closerOf, findOutermost, itemsIn } from './brackets.ts';
import { declarationOf, type Statement } from './statements.ts';
import type { Token } from './tokens.ts';

type Parameter = Record<'head' | 'annotation' | 'value', Token[]>;

export function parametersOf(tokens: readonly Token[], open: number): Parameter[] {
  return itemsIn(tokens, open).map(parameterOf);
}

/** `*` stands for `*args`. Empty for a statement that declares nothing. */
export function parameterNamesOf(statement: Statement): string[] {
  const declaration = declarationOf(statement);
  return declaration ? itemsIn(statement.tokens, declaration.open).map(([first]) => first?.text ?? '') : [];
}

/** Those of the parameters, and then that of the result. */
export function annotationsOf(tokens: readonly Token[], open: number): Token[][] {
  return [
    ...parametersOf(tokens, open).map(({ annotation }) => annotation),
    tokens.slice(closerOf(tokens, open) + 2),
  ];
}

function parameterOf(tokens: Token[]): Parameter {
  const equals = findOutermost(tokens, '=');
  const declared = equals < 0 ? tokens : tokens.slice(0, equals);
  const colon = findOutermost(declared, ':');
  return {
    head: colon < 0 ? declared : declared.slice(0, colon),
    annotation: colon < 0 ? [] : declared.slice(colon + 1),
    value: tokens.slice(declared.length + 1),
  };
}
