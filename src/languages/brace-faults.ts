// The edits that read alike in Go and Java. Most leave a file that still compiles.
import type { FaultKind, Mutation } from '../model/fault.ts';
import type { Range, Token, Tokens } from './brace-tokens.ts';
import { lengthened, SOUNDS_CACHED, swap } from './fault-maker.ts';

const OPPOSITES = new Map(
  Object.entries({ '==': '!=', '!=': '==', '<=': '>', '>=': '<', '&&': '||', '||': '&&', '-': '+' }),
);

/** The names that the code in these ranges calls. */
export function namesCalledIn(tokens: Tokens, ranges: readonly Range[]): Set<string> {
  const positions = ranges.flatMap((range) => tokens.positions(range));
  return new Set(positions.filter((at) => tokens.text(at + 1) === '(').map((at) => tokens.text(at)));
}

export function faultInFunction(code: string, isCalledAtLoad: boolean): FaultKind {
  if (SOUNDS_CACHED.test(code) || /pool/i.test(code)) return 'cached';
  return isCalledAtLoad ? 'import_time' : 'body';
}

/** For a value that is set once, as its file loads. */
export function faultInValue(code: string): FaultKind {
  return /\w \(/.test(code) ? 'import_time' : 'constant';
}

export function mutateBody(tokens: Tokens, body: Range, kind: FaultKind): Mutation[] {
  return tokens.positions(body).flatMap((at) => {
    const { text, start } = tokens.at(at);
    if (text === 'return')
      return mutateValue(tokens, { from: at, to: tokens.find({ ...body, from: at }, ';') }, kind);
    const opposite = OPPOSITES.get(text);
    return opposite ? swap(kind, start, text, opposite) : [];
  });
}

/** Changes the last literal, since the first of a table is mostly a key or the name of the thing. */
export function mutateValue(tokens: Tokens, { from, to }: Range, kind: FaultKind): Mutation[] {
  const literal = tokens.all.slice(from, to).findLast((token) => otherValue(token) !== undefined);
  return literal ? [swap(kind, literal.start, literal.text, otherValue(literal) as string)] : [];
}

function otherValue({ kind, text }: Token): string | undefined {
  if (kind === 'string') return text[0] === "'" ? undefined : lengthened(text);
  if (/^(?:0|[1-9]\d{0,8})$/.test(text)) return String(Number(text) + 1);
  return text === 'true' || text === 'false' ? String(text === 'false') : undefined;
}
