import { words } from '../ability-table.ts';
import { findOutermost, splitOutermost } from './brackets.ts';
import { type Line, PythonSyntaxError, type Token, tokenize } from './tokens.ts';

/** A simple statement, or one clause of a compound one: `else` follows its `if` as a sibling. */
export interface Statement {
  /** For a clause, its header without the colon. */
  tokens: Token[];
  body?: Statement[];
  /** The expressions after each `@` above a `def` or `class`. */
  decorators?: Token[][];
  /** Its physical lines, decorators and body included. */
  first: number;
  last: number;
}

const CLAUSE = new Set(words('if elif else while for try except finally with def class async'));

/**
 * Reads the block structure of a module. Expressions stay runs of tokens: what they mention is all that we
 * ask of them, and so syntax from a newer Python does not stop us.
 */
export function parseModule(source: string): Statement[] {
  const lines = tokenize(source);
  let next = 0;

  const parseBlock = (indent: number, isInMatch: boolean): Statement[] => {
    const block: Statement[] = [];
    let decorators: Line[] = [];
    for (let line = lines[next]; line && line.indent >= indent; line = lines[next]) {
      if (line.indent > indent) throw new PythonSyntaxError('unexpected indent', line.first);
      next++;
      const keyword = line.tokens[0]?.text ?? '';
      const isMatch = keyword === 'match' && line.tokens.at(-1)?.text === ':';
      if (keyword === '@') {
        decorators.push(line);
      } else if (CLAUSE.has(keyword) || isMatch || isInMatch) {
        block.push(parseClause(line, isMatch, decorators));
        decorators = [];
      } else if (decorators.length > 0) {
        break;
      } else {
        block.push(...simpleStatements(line.tokens, line));
      }
    }
    if (decorators[0]) throw new PythonSyntaxError('a decorator decorates nothing', decorators[0].first);
    return block;
  };

  const parseClause = (line: Line, isMatch: boolean, decorators: Line[]): Statement => {
    const colon = findOutermost(line.tokens, ':');
    if (colon < 0) throw new PythonSyntaxError('expected ":"', line.first);
    let body = simpleStatements(line.tokens.slice(colon + 1), line);
    if (body.length === 0) {
      const indent = lines[next]?.indent ?? 0;
      if (indent <= line.indent) throw new PythonSyntaxError('expected an indented block', line.last);
      body = parseBlock(indent, isMatch);
    }
    const clause = {
      tokens: line.tokens.slice(0, colon),
      body,
      decorators: decorators.map(({ tokens }) => tokens.slice(1)),
      first: (decorators[0] ?? line).first,
      last: body.at(-1)?.last ?? line.last,
    };
    const declaration = declarationOf(clause);
    if (declaration?.keyword === 'def' && declaration.open < 0)
      throw new PythonSyntaxError('expected "("', line.first);
    return clause;
  };

  return parseBlock(0, false);
}

function simpleStatements(tokens: Token[], { first, last }: Line): Statement[] {
  const parts = tokens.some(({ text }) => text === ';') ? splitOutermost(tokens, ';') : [tokens];
  return parts.filter((part) => part.length > 0).map((part) => ({ tokens: part, first, last }));
}

export interface Declaration {
  keyword: 'def' | 'class';
  name: string;
  /** Where the parameters or bases open; -1 for a class without any. */
  open: number;
}

export function declarationOf({ tokens, body }: Statement): Declaration | undefined {
  if (!body) return undefined;
  const at = tokens[0]?.text === 'async' ? 1 : 0;
  const keyword = tokens[at]?.text;
  if (keyword !== 'def' && keyword !== 'class') return undefined;
  return { keyword, name: tokens[at + 1]?.text ?? '', open: findOutermost(tokens, '(') };
}

/** True for the clause `if TYPE_CHECKING:`, which never runs. */
export function isForTypeCheckers({ tokens, body }: Statement): boolean {
  const isPlainName = tokens.length === 2 || (tokens.length === 4 && tokens[2]?.text === '.');
  return (
    body !== undefined && isPlainName && tokens[0]?.text === 'if' && tokens.at(-1)?.text === 'TYPE_CHECKING'
  );
}
