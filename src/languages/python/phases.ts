// Decides which parts of a module run when it is loaded, and which only when one of its names is used.
import { words } from '../ability-table.ts';
import { MAIN } from '../outline.ts';
import { chainAt, closerOf, findOutermost, itemsIn } from './brackets.ts';
import { inertIn } from './inert.ts';
import { annotationsOf, parametersOf } from './parameters.ts';
import { declarationOf, isForTypeCheckers, type Statement } from './statements.ts';
import { CONSTANTS, type Token } from './tokens.ts';

export interface Phases {
  /** A statement or a clause's header that runs at load. */
  load(tokens: Token[], depth: number, isGuarded: boolean): void;
  /** Evaluated at load, where it can fail, but it only looks names up and calls none of them. */
  lookup(name: string, tokens: Token[], depth: number): void;
  /** Matters only where `name` is used. */
  deferred(name: string, statement: Statement): void;
  /** Loading hands `name` to code that may keep it and call it later, as a registering decorator does. */
  escapes(name: string): void;
}

const BUILTIN_TYPES = new Set(words('None bool bytes dict float int list object set str tuple'));

export function hasLazyAnnotations(module: readonly Statement[]): boolean {
  return module.some(
    ({ tokens }) => tokens[1]?.text === '__future__' && tokens.some(({ text }) => text === 'annotations'),
  );
}

export function splitPhases(module: Statement[], phases: Phases): void {
  const isLazy = hasLazyAnnotations(module);
  const inert = inertIn(module);

  const visitModule = (block: Statement[], depth: number, isGuarded: boolean): void => {
    for (const statement of block) {
      const declaration = declarationOf(statement);
      const constant = depth === 0 ? constantNameOf(statement) : undefined;
      if (declaration) {
        if (depth > 0 || !isPlainFunction(statement, isLazy)) {
          visitDeclaration(declaration.name, statement, depth);
        }
        phases.deferred(declaration.name, statement);
      } else if (depth === 0 && isMainGuard(statement)) {
        phases.deferred(MAIN, statement);
      } else if (constant) {
        // Unlike any other literal, it can stand in a union that an importer's annotation builds at load.
        if (statement.tokens.at(-1)?.text === 'None') phases.load(statement.tokens.slice(-1), depth, false);
        phases.deferred(constant, statement);
      } else {
        phases.load(statement.tokens, depth, isGuarded);
        if (statement.body && !isForTypeCheckers(statement)) visitModule(statement.body, depth + 1, true);
      }
    }
  };

  const visitDeclaration = (owner: string, statement: Statement, depth: number): void => {
    const { tokens, decorators = [], body = [] } = statement;
    const { keyword, name, open } = declarationOf(statement) ?? { open: -1 };
    const items = open < 0 ? [] : itemsIn(tokens, open);
    for (const decorator of decorators) {
      phases.load(decorator, depth, false);
      if (!inert.decorator(decorator, name === owner ? undefined : name)) phases.escapes(owner);
    }
    phases.lookup(owner, tokens, depth);
    if (keyword === 'def') {
      // Subscripting the class calls this, and annotations do that at load.
      if (name === '__class_getitem__') phases.escapes(owner);
      const returns = tokens.slice(closerOf(tokens, open) + 1);
      for (const part of [...items, returns]) if (mayCall(part)) phases.load(part, depth, false);
      return;
    }
    if (items.some((base) => mayCall(base) || !inert.base(base))) phases.escapes(owner);
    visitClassBody(owner, body, depth + 1);
    // Making the class checks its slots, and a dataclass its defaults, so the value behind a name matters.
    const isDataclass = decorators.some((decorator) => chainAt(decorator, 0).at(-1) === 'dataclass');
    for (const { tokens: field } of body) {
      const isChecked = isDataclass || field[0]?.text === '__slots__';
      if (isChecked && field.at(-2)?.text === '=' && field.at(-1)?.kind === 'name')
        phases.load(field.slice(-1), depth, false);
    }
  };

  const visitClassBody = (owner: string, block: Statement[], depth: number): void => {
    for (const statement of block) {
      if (declarationOf(statement)) {
        visitDeclaration(owner, statement, depth);
      } else if (statement.body || mayCall(statement.tokens)) {
        // It may call the methods above it, or make a descriptor that is told of the class.
        phases.load(statement.tokens, depth, false);
        phases.escapes(owner);
        if (statement.body) visitClassBody(owner, statement.body, depth + 1);
      } else if (!isDocstring(statement)) {
        phases.lookup(owner, statement.tokens, depth);
      }
    }
  };

  visitModule(module, 0, false);
}

export function isMainGuard({ tokens }: Statement): boolean {
  return (
    tokens.length === 4 &&
    tokens.map(({ text, body }) => body ?? text).join(' ') === 'if __name__ == __main__'
  );
}

export function isDocstring({ tokens }: Pick<Statement, 'tokens'>): boolean {
  return tokens.every(({ kind }) => kind === 'string');
}

/** A call, an import, or a default or value that is more than a name: an operator on an object calls its code. */
function mayCall(tokens: readonly Token[]): boolean {
  const assignment = findOutermost(tokens, '=');
  const value = assignment < 0 ? [] : tokens.slice(assignment + 1);
  const isPlainValue = isLiteral(value) || value.length === 1;
  const calls = tokens.some(
    ({ text, kind }, at) =>
      kind === 'template' ||
      text === 'import' ||
      (text === '(' && /[\w)\]]$/.test(tokens[at - 1]?.text ?? '')),
  );
  return calls || !isPlainValue;
}

/** Strings and numbers, alone or in tuples, lists and flat dictionaries: nothing that can fail. */
function isLiteral(tokens: readonly Token[]): boolean {
  const isSequence = !tokens.some(({ text }) => text === '{');
  return tokens.every(({ kind, text }, at) => {
    const follows = tokens[at - 1]?.text;
    const startsValue = follows === undefined || /^[,:([{]$/.test(follows);
    if (kind !== 'operator') return kind === 'string' || kind === 'number' || CONSTANTS.has(text);
    if (text === '-') return startsValue && tokens[at + 1]?.kind === 'number';
    // A list or dictionary as a key or a set's item is unhashable.
    if (text === '[' || text === '{') return startsValue && (isSequence || at === 0 || follows === ':');
    return text === '(' ? startsValue : /^[,:)\]}]$/.test(text);
  });
}

/** The name in `NAME = <literal>`. Python itself reads names such as `__all__`, so those do not count. */
function constantNameOf({ tokens, body }: Statement): string | undefined {
  const [target, second, third] = tokens;
  if (body || target?.kind !== 'name' || target.text.startsWith('__')) return undefined;
  const assignment = second?.text === ':' && BUILTIN_TYPES.has(third?.text ?? '') ? 3 : 1;
  return tokens[assignment]?.text === '=' && isLiteral(tokens.slice(assignment + 1))
    ? target.text
    : undefined;
}

/** A `def` that cannot fail or run anything. */
function isPlainFunction(statement: Statement, hasLazyAnnotations: boolean): boolean {
  const { tokens, decorators } = statement;
  const declaration = declarationOf(statement);
  if (declaration?.keyword !== 'def' || declaration.name.startsWith('__') || decorators?.length) return false;
  const isPlainAnnotation = (annotation: Token[]): boolean =>
    hasLazyAnnotations ||
    annotation.length === 0 ||
    (annotation.length === 1 &&
      (annotation[0]?.kind === 'string' || BUILTIN_TYPES.has(annotation[0]?.text ?? '')));
  return (
    annotationsOf(tokens, declaration.open).every(isPlainAnnotation) &&
    parametersOf(tokens, declaration.open).every(({ value }) => isLiteral(value))
  );
}
