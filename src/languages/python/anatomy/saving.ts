// The statements of a function that do work only until its result has been saved.
import { unique } from '../../../model/collections.ts';
import type { Keeping } from '../../anatomy.ts';
import { afterChain, chainAt, findOutermost } from '../brackets.ts';
import type { Statement } from '../statements.ts';
import type { Token } from '../tokens.ts';
import { bindsOf } from './names.ts';
import { ownStatements } from './routines.ts';
import { namesBoundIn, type Store, wordsOf } from './stores.ts';

/** What these start goes on after the function has returned. */
const STARTS_WORK = /^(?:ensure_future|create_task|submit|Thread|apply_async|run_in_executor)$/;

export interface FunctionBody {
  /** Every statement and clause, in order. */
  statements: readonly Statement[];
  /** What each stores, itself or through a helper. */
  stores: readonly Store[][];
  /** The name of its own object, for a method. */
  self?: string;
  globals: ReadonlySet<string>;
  looksAt(tokens: readonly Token[], word: string): boolean;
}

/** The work that a look at what is saved can spare. */
export function behindCheck({ statements, stores, looksAt }: FunctionBody): Keeping[] {
  const lastStore = stores.findLastIndex((own) => own.length > 0);
  return statements.slice(0, lastStore + 1).flatMap((clause, at): Keeping[] => {
    // `saved = saved or work()` is its own check.
    const isInline = !clause.body && clause.tokens.some(({ text }) => text === 'or' || text === 'else');
    const check = isInline ? clause.tokens.slice(findOutermost(clause.tokens, '=')) : checkIn(statements, at);
    if (check.length === 0) return [];
    const isChecked = ({ word }: Store): boolean => looksAt(check, word);
    const store = stores.findLastIndex(
      (own, index) => (isInline ? index === at : index > at) && own.some(isChecked),
    );
    if (store < 0) return [];
    const { first: storeLine, last: storeEnd } = statements[store] as Statement;
    const otherClause = statements.find(
      ({ tokens, first, last }) =>
        /^(?:else|elif|except)$/.test(tokens[0]?.text ?? '') &&
        first > clause.last &&
        first <= storeLine &&
        storeLine <= last,
    );
    const returnsEarly = ownStatements(clause).some(({ tokens }) => tokens[0]?.text === 'return');
    const isAfter = storeLine > clause.last && !otherClause;
    if (isAfter && !returnsEarly) return [];

    const end = isAfter ? Number.POSITIVE_INFINITY : Math.max(storeEnd, (otherClause ?? clause).last);
    const from = isInline ? at : at + 1;
    const working = statements.slice(from).filter(({ first }) => first <= end);
    const saved = stores.slice(from, from + working.length).flat();
    const isPerObject = saved.filter(isChecked).every((one) => one.isPerObject) || undefined;
    return keepingOf(working, { isPerObject, names: isPerObject ? [] : saved.flatMap(({ names }) => names) });
  });
}

/** Work that is done where something is absent, and that may fill it in a way which shows no store. */
export function whereAbsent({ statements, self, globals }: FunctionBody): Keeping[] {
  return statements.flatMap((clause, at): Keeping[] => {
    const block = ownStatements(clause);
    if (
      !/^(?:if|elif)$/.test(clause.tokens[0]?.text ?? '') ||
      clause.body?.at(-1)?.tokens[0]?.text === 'raise'
    )
      return [];
    const isUsedLater = (word: string): boolean =>
      statements.slice(at + 1 + block.length).some(({ tokens }) => wordsOf(tokens).has(word));
    const actsOn = (root: string): boolean =>
      block.some(({ tokens }) => tokens[0]?.text === root && tokens[1]?.text !== '=');
    // Unlike an assignment, such a statement is there for what it leaves behind.
    const acts = block.some(
      ({ tokens, body }) => !body && tokens[0]?.text !== 'return' && findOutermost(tokens, '=') < 0,
    );
    return absentIn(clause.tokens).flatMap(([root = '', attribute]) => {
      if (root === self)
        return attribute && acts && isUsedLater(attribute)
          ? keepingOf(block, { isPerObject: true, names: [] })
          : [];
      if (globals.has(root))
        return (acts || actsOn(root)) && isUsedLater(root)
          ? keepingOf(block, { names: attribute ? [] : bindsOf(root) })
          : [];
      return attribute !== undefined && actsOn(root) && isUsedLater(root)
        ? keepingOf(block, { names: [] })
        : [];
    });
  });
}

/** A function that fills a global whenever it is called, which its callers may do only once. */
export function unchecked({ statements }: FunctionBody, ownStores: readonly Store[][]): Keeping[] {
  const working: Statement[] = [];
  const needed = new Set<string>();
  for (let at = statements.length - 1; at >= 0; at--) {
    const statement = statements[at] as Statement;
    const [root = ''] = chainAt(statement.tokens, 0);
    const feeds = [...namesBoundIn(statement.tokens), root].some((name) => needed.has(name));
    if (!feeds && !ownStores[at]?.some(({ names }) => names.length > 0)) continue;
    working.unshift(statement);
    for (const word of wordsOf(statement.tokens)) needed.add(word);
  }
  return keepingOf(working, { names: ownStores.flat().flatMap(({ names }) => names) });
}

/** What an `if` tests, with the statements that fetched it; or what a `try` begins with. */
function checkIn(statements: readonly Statement[], at: number): Token[] {
  const { tokens, body } = statements[at] as Statement;
  const keyword = tokens[0]?.text ?? '';
  if (keyword === 'try' || (keyword === 'with' && wordsOf(tokens).has('suppress')))
    return body?.[0]?.tokens ?? [];
  if (keyword !== 'if' && keyword !== 'elif') return [];
  const fetched = [...wordsOf(tokens)].flatMap(
    (name) =>
      statements.findLast((one, index) => index < at && namesBoundIn(one.tokens).includes(name))?.tokens ??
      [],
  );
  return [...tokens, ...fetched];
}

/** The subjects of `not a.b`, `a.b is None`, `key not in a` and `not hasattr(a, …)`. The last two end in ''. */
function absentIn(tokens: readonly Token[]): string[][] {
  return tokens.flatMap(({ text, kind }, at): string[][] => {
    const [previous, next] = [tokens[at - 1]?.text, tokens[at + 1]?.text];
    if (text === 'not' && next === 'in') return [[...chainAt(tokens, at + 2), '']];
    if (text === 'not' && next === 'hasattr') return [[...chainAt(tokens, at + 3), '']];
    if (text === 'not' && previous !== 'is') return [chainAt(tokens, at + 1)];
    const chain = kind === 'name' && previous !== '.' ? chainAt(tokens, at) : [];
    const after = afterChain(at, chain);
    return chain.length > 0 && tokens[after]?.text === 'is' && tokens[after + 1]?.text === 'None'
      ? [chain]
      : [];
  });
}

/** None where the statements call nothing. A bare `return` is left out, since every caller gets there. */
function keepingOf(statements: readonly Statement[], keeping: Keeping): Keeping[] {
  const calls = ({ tokens }: Statement): boolean =>
    tokens.some(({ text }) => text === '(' || text === 'import');
  const readsProperty = ({ tokens }: Statement): boolean =>
    tokens.slice(findOutermost(tokens, '=') + 1).some(({ text }) => text === '.' || text === '[');
  const working = statements.filter(
    (statement) => statement.tokens[0]?.text !== 'return' || calls(statement),
  );
  if (!working.some((statement) => calls(statement) || readsProperty(statement))) return [];
  const lines = working.flatMap(({ first, last, body }) => {
    const end = Math.max(first, body?.[0] ? body[0].first - 1 : last);
    return Array.from({ length: end - first + 1 }, (_, offset) => first + offset);
  });
  const lingers = working.some(({ tokens }) => tokens.some(({ text }) => STARTS_WORK.test(text)));
  return [{ ...keeping, lines: unique(lines), ...(lingers && { lingers }) }];
}
