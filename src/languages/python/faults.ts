import type { FaultKind, Mutation } from '../../model/fault.ts';
import { childOf, parentOf } from '../../model/paths.ts';
import { type FaultMaker, insertion, lengthened, PLANTED, SOUNDS_CACHED, swap } from '../fault-maker.ts';
import { closerOf, depthChange, findOutermost } from './brackets.ts';
import { isDocstring } from './phases.ts';
import { type Declaration, declarationOf, parseModule, type Statement } from './statements.ts';
import { PythonSyntaxError, type Token } from './tokens.ts';

export const pythonFaults: FaultMaker = {
  mutations(text, _dialect, sibling) {
    try {
      return new Mutator(text).mutateModule(sibling);
    } catch (error) {
      if (error instanceof PythonSyntaxError) return [];
      throw error;
    }
  },
  failingAtLoad: (text) => `${text}\nraise RuntimeError("${PLANTED}")\n`,
  gatesOf: (path) => [childOf(parentOf(path), '__init__.py')],
};

const OPPOSITES = new Map(
  Object.entries({
    '==': '!=',
    '!=': '==',
    '<': '>=',
    '>': '<=',
    '<=': '>',
    '>=': '<',
    and: 'or',
    or: 'and',
    '+': '-',
  }),
);
const OTHER_VALUES = new Map(Object.entries({ True: 'False', False: 'True', None: '1' }));
const GAP = /(?:\s|\\\n|#.*)*/y;

interface Placed extends Token {
  start: number;
}

class Mutator {
  readonly #found: Mutation[] = [];
  readonly #text: string;
  readonly #lineStarts: number[];
  readonly #module: Statement[];
  readonly #calledAtLoad: Set<string>;

  constructor(text: string) {
    this.#text = text;
    this.#lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
    this.#module = parseModule(text);
    this.#calledAtLoad = new Set(namesCalledAtLoad(this.#module));
  }

  mutateModule(sibling: string | undefined): Mutation[] {
    for (const statement of this.#module) this.#mutateAtLoad(statement, false);
    const [firstImport] = this.#module.filter(isImport).flatMap((statement) => this.#place(statement).header);
    const module = sibling?.match(/^([a-z]\w*)\.py$/i)?.[1];
    if (firstImport && module)
      this.#found.push(insertion('added_import', firstImport.start, `from .${module} import *\n`));
    for (const name of this.#module.flatMap((statement) => declarationOf(statement)?.name ?? []))
      this.#found.push(insertion('added_import', this.#text.length, `\nfrom os import getpid as ${name}\n`));
    return this.#found;
  }

  #mutateAtLoad(statement: Statement, isInClass: boolean): void {
    const { decorators, header } = this.#place(statement);
    const declaration = declarationOf(statement);
    for (const decorator of decorators) this.#replace('decorator', decorator, '');
    if (declaration?.keyword === 'def') {
      this.#mutateFunction(statement, declaration, header);
      return;
    }
    if (declaration) this.#addSpecialMethod(statement, declaration);
    for (const inner of statement.body ?? []) this.#mutateAtLoad(inner, isInClass || Boolean(declaration));
    if (statement.body || isDocstring(statement)) return;

    const equals = findOutermost(header, '=');
    const value = header.slice(equals + 1);
    const isCall = value.some(({ text }, at) => text === '(' && value[at - 1]?.kind === 'name');
    if (isImport(statement)) this.#replace('removed_import', header, 'pass');
    else if (equals < 0 && isCall) this.#replace('import_time', header, 'pass');
    else if (equals > 0 && isInClass) this.#changeLiteral('class_attribute', value);
    else if (equals > 0) this.#changeLiteral(isCall ? 'import_time' : 'constant', value);
    if (header[1]?.text === ':')
      this.#replace('type', header.slice(2, equals < 0 ? undefined : equals), PLANTED);
  }

  #mutateFunction(statement: Statement, { name, open }: Declaration, header: readonly Placed[]): void {
    const close = closerOf(header, open);
    for (let at = open, depth = 0; at < close; at++) {
      depth += depthChange(header[at] as Placed);
      if (depth === 1 && header[at]?.text === '=')
        this.#changeLiteral('default', header.slice(at + 1, at + 2));
    }
    this.#replace('type', header.slice(close + 2), PLANTED);
    this.#replace('definition', header.slice(open - 1, open), `${name}_${PLANTED}`);

    const inside = statementsIn(statement);
    const words = [...(statement.decorators ?? []).flat(), ...inside.map(({ tokens }) => tokens[0])];
    const isCached = words.some(
      (word) => word?.kind === 'name' && (word.text === 'global' || SOUNDS_CACHED.test(word.text)),
    );
    const uncachedKind = this.#calledAtLoad.has(name) ? 'import_time' : 'body';
    const kind = isCached ? 'cached' : uncachedKind;
    const start = this.#startOfBody(statement);
    if (start)
      this.#found.push(insertion(kind, start.at, `${start.indent}return\n`, `makes ${name} return at once`));
    for (const tokens of inside.map((inner) => this.#place(inner).header)) {
      for (const { text, start } of tokens) {
        const opposite = OPPOSITES.get(text);
        if (opposite) this.#found.push(swap(kind, start, text, opposite));
      }
      if (tokens[0]?.text === 'return') this.#changeLiteral(kind, tokens);
    }
  }

  /** No old trace holds a method that Python calls unasked. */
  #addSpecialMethod(statement: Statement, { name }: Declaration): void {
    const start = this.#startOfBody(statement);
    if (!start) return;
    const text = `${start.indent}def __bool__(self): return False\n`;
    this.#found.push(insertion('definition', start.at, text, `makes every ${name} false`));
  }

  #changeLiteral(kind: FaultKind, tokens: readonly Placed[]): void {
    // The last, since the first of a table is mostly a key or the name of the thing.
    const literal = tokens.findLast((token) => otherValue(token) !== undefined);
    if (literal) this.#replace(kind, [literal], otherValue(literal) as string);
  }

  #replace(kind: FaultKind, tokens: readonly Placed[], text: string): void {
    const [first, last] = [tokens[0], tokens.at(-1)];
    if (first && last)
      this.#found.push(
        swap(kind, first.start, this.#text.slice(first.start, last.start + last.text.length), text),
      );
  }

  /** Undefined where the body shares the header's line. */
  #startOfBody({ body = [] }: Statement): { at: number; indent: string } | undefined {
    const first = body.find((inner) => !isDocstring(inner));
    const { decorators, header } = first ? this.#place(first) : { decorators: [], header: [] };
    const [token] = decorators[0] ?? header;
    const at = first && this.#lineStarts[first.first - 1];
    return token && at !== undefined ? { at, indent: this.#text.slice(at, token.start) } : undefined;
  }

  /** Tokens carry no position. One that does not start its line's statement cannot be placed, and has none. */
  #place({ decorators = [], tokens, first }: Statement): { decorators: Placed[][]; header: Placed[] } {
    let at = this.#lineStarts[first - 1] ?? 0;
    let isLost = false;
    const place = (token: Token): Placed => {
      GAP.lastIndex = at;
      const start = at + (GAP.exec(this.#text)?.[0].length ?? 0);
      isLost ||= !this.#text.startsWith(token.text, start);
      at = start + token.text.length;
      return { ...token, start };
    };
    const placed = {
      decorators: decorators.map((decorator) =>
        [{ kind: 'operator', text: '@' } as const, ...decorator].map(place),
      ),
      header: tokens.map(place),
    };
    return isLost ? { decorators: [], header: [] } : placed;
  }
}

function otherValue({ kind, text }: Token): string | undefined {
  if (kind === 'string' || kind === 'template') return lengthened(text);
  return /^\d+(?:\.\d+)?$/.test(text) ? String(Number(text) + 1) : OTHER_VALUES.get(text);
}

function isImport({ tokens: [keyword, module] }: Statement): boolean {
  return /^(?:import|from)$/.test(keyword?.text ?? '') && module?.text !== '__future__';
}

function statementsIn({ body = [] }: Statement): Statement[] {
  return body.flatMap((inner) => [inner, ...statementsIn(inner)]);
}

function namesCalledAtLoad(block: readonly Statement[]): string[] {
  return block.flatMap((statement) => {
    const { tokens, decorators = [], body = [] } = statement;
    const declaration = declarationOf(statement);
    const called = declaration ? [] : tokens.filter((_, at) => tokens[at + 1]?.text === '(');
    return [
      ...[...decorators.flat(), ...called].map(({ text }) => text),
      ...(declaration?.keyword === 'def' ? [] : namesCalledAtLoad(body)),
    ];
  });
}
