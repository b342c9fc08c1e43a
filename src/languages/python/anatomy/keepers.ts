// Finds the functions that save their results: behind a caching decorator, in a global, or on their object.
import { addTo, unique } from '../../../model/collections.ts';
import type { Keeping, Routine } from '../../anatomy.ts';
import { chainAt, findOutermost, itemsIn } from '../brackets.ts';
import { declarationOf, type Statement } from '../statements.ts';
import type { Token } from '../tokens.ts';
import { type Definition, ownStatements } from './routines.ts';
import { bindsOf } from './steps.ts';
import { namesBoundIn, type Store, type Surroundings, storesIn, targetsIn, wordsOf } from './stores.ts';

/** A compiled function is entered once or never, like a cached one. */
const CACHING = /cache|memo|lazy|once|singleton|reify|jit|vectorize/i;
const SETS_UP = /(?:^|\.)(?:set_?up|tear_?down)_?(?:class|module|method|function)?$/i;

export function markKeepers(
  module: Statement[],
  definitions: Definition[],
  names: Omit<Surroundings, 'ownAttributes'>,
): void {
  const bodies = definitions.map(({ statement }) => ownStatements(statement));
  const targets = bodies.flat().flatMap(({ tokens }) => targetsIn(tokens));
  const ownAttributes = new Set(
    targets.flatMap((target) => (target.length === 3 ? (target[2] as Token).text : [])),
  );
  const stores = definitions.map((definition, at) =>
    storesIn(definition, bodies[at] as Statement[], { ...names, ownAttributes }),
  );
  // The look at what is saved, or the saving, may be left to a helper.
  const storesOf = new Map<string, Store[]>();
  const wordsOfHelper = new Map<string, Set<string>>();
  definitions.forEach(({ statement }, at) => {
    const name = declarationOf(statement)?.name ?? '';
    for (const store of stores[at]?.flat() ?? []) addTo(storesOf, name, store);
    wordsOfHelper.set(name, wordsOf((bodies[at] as Statement[]).flatMap(({ tokens }) => tokens)));
  });
  const looksAt = (tokens: readonly Token[], word: string): boolean =>
    wordsOf(tokens).has(word) || calledIn(tokens).some((name) => wordsOfHelper.get(name)?.has(word));
  const wrapped = wrappedIn(module);

  definitions.forEach((definition, at) => {
    const body = bodies[at] as Statement[];
    const own = stores[at] as Store[][];
    const withHelpers = body.map(({ tokens }, index) => [
      ...(own[index] as Store[]),
      ...calledIn(tokens).flatMap((name) => storesOf.get(name) ?? []),
    ]);
    const keeps =
      byDecorator(definition, wrapped) ??
      combined(behindCheck(body, withHelpers, looksAt), unchecked(body, own));
    // What a test leaves behind is no result that others may rely on, and a set-up has its own span.
    if (
      keeps &&
      (!keeps.isPerObject || mayBeLazy(definition.statement, body, withHelpers)) &&
      (!keeps.lines || !(isTest(definition.routine) || SETS_UP.test(definition.routine.id)))
    )
      definition.routine.keeps = keeps;
    if (isTest(definition.routine) && own.flat().some(({ names }) => names.length > 0))
      definition.routine.leavesState = true;
  });
}

function isTest({ id }: Routine): boolean {
  return /^(?:Test\w*\.|\w+Tests?(?:Case)?\.)?test/.test(id);
}

/** It gives back what it saves, or is given nothing to save. Any other method only alters its object. */
function mayBeLazy(statement: Statement, body: readonly Statement[], stores: readonly Store[][]): boolean {
  if (itemsIn(statement.tokens, declarationOf(statement)?.open ?? 0).length === 1) return true;
  const saved = new Set(stores.flat().map(({ word }) => word));
  const holdsSaved = (tokens: readonly Token[]): boolean =>
    [...wordsOf(tokens)].some((word) => saved.has(word));
  for (const { tokens } of body)
    if (holdsSaved(tokens)) for (const name of namesBoundIn(tokens)) saved.add(name);
  return body.some(({ tokens }) => /^(?:return|yield)$/.test(tokens[0]?.text ?? '') && holdsSaved(tokens));
}

function byDecorator(
  { statement, routine, isMethod }: Definition,
  wrapped: Map<string, string[]>,
): Keeping | undefined {
  const name = declarationOf(statement)?.name ?? '';
  const isCached = statement.decorators?.some((decorator) =>
    chainAt(decorator, 0).some((word) => CACHING.test(word)),
  );
  const wrappers = wrapped.get(name) ?? [];
  if (!isCached && wrappers.length === 0) return undefined;
  // Nothing names a special method, and a nested function goes by whatever name its maker's caller gives it.
  const maker = routine.id.split('.')[0] ?? '';
  const isUnnamed = name.startsWith('__') || (routine.parent !== undefined && !isMethod);
  const names = [
    ...(isCached ? bindsOf(name, isMethod) : []),
    ...wrappers,
    ...(isUnnamed ? bindsOf(maker) : []),
  ];
  const decorators = statement.decorators?.map((decorator) => chainAt(decorator, 0).join('.')) ?? [];
  const outer = decorators.slice(
    0,
    Math.max(
      decorators.findIndex((one) => CACHING.test(one)),
      0,
    ),
  );
  return {
    names: unique(names),
    ...(!decorators.some((one) => /property|reify|attribute/i.test(one)) &&
      !isUnnamed && { isCallable: true }),
    ...(outer.some((one) => !/(?:method|property|override|final|wraps)$/.test(one)) && { isHandedOn: true }),
  };
}

/** For `fast = lru_cache(None)(slow)`, the names under which `slow` is cached. */
function wrappedIn(
  block: readonly Statement[],
  wrapped = new Map<string, string[]>(),
): Map<string, string[]> {
  for (const { tokens, body } of block) {
    if (body) wrappedIn(body, wrapped);
    const equals = body ? -1 : findOutermost(tokens, '=');
    const argument = tokens.at(-1)?.text === ')' ? tokens.at(-2) : undefined;
    if (equals < 1 || argument?.kind !== 'name' || !CACHING.test(chainAt(tokens, equals + 1).at(-1) ?? ''))
      continue;
    const { text: name } = tokens[equals - 1] as Token;
    for (const mention of [name, `:${name}`, `.${name}`]) addTo(wrapped, argument.text, mention);
  }
  return wrapped;
}

/** The work that lies between a look at what is saved and the store to it. */
function behindCheck(
  body: readonly Statement[],
  stores: readonly Store[][],
  looksAt: (tokens: readonly Token[], word: string) => boolean,
): Keeping[] {
  const lastStore = stores.findLastIndex((own) => own.length > 0);
  return body.slice(0, Math.max(lastStore, 0)).flatMap((clause, at): Keeping[] => {
    const check = checkIn(clause, body[at - 1]);
    const isChecked = ({ word }: Store): boolean => looksAt(check, word);
    const store = stores.findLastIndex((own, index) => index > at && own.some(isChecked));
    if (store < 0) return [];
    const { last } = clause;
    const { first: storeLine } = body[store] as Statement;
    const isInOtherClause = body.some(
      (other) =>
        /^(?:else|elif|except)$/.test(other.tokens[0]?.text ?? '') &&
        other.first > last &&
        other.first <= storeLine &&
        storeLine <= other.last,
    );
    // The check must be able to spare the work.
    const returnsEarly = ownStatements(clause).some(({ tokens }) => tokens[0]?.text === 'return');
    if (storeLine > last && !isInOtherClause && !returnsEarly) return [];
    const end = Math.max(last, (body[store] as Statement).last);
    const working = body.slice(at + 1).filter(({ first }) => first <= end);
    const saved = stores.slice(at + 1, at + 1 + working.length).flat();
    const isPerObject = saved.filter(isChecked).every((one) => one.isPerObject) || undefined;
    const lines = linesAtWork(working);
    return lines
      ? [{ lines, isPerObject, names: isPerObject ? [] : saved.flatMap(({ names }) => names) }]
      : [];
  });
}

/** What an `if` tests, with the statement that has just fetched it; or what a `try` begins with. */
function checkIn({ tokens, body }: Statement, previous: Statement | undefined): Token[] {
  const keyword = tokens[0]?.text ?? '';
  if (keyword === 'try' || (keyword === 'with' && wordsOf(tokens).has('suppress')))
    return body?.[0]?.tokens ?? [];
  if (keyword !== 'if' && keyword !== 'elif') return [];
  const tested = wordsOf(tokens);
  const isFetched = previous && namesBoundIn(previous.tokens).some((name) => tested.has(name));
  return isFetched ? [...tokens, ...previous.tokens] : tokens;
}

/** A function that fills a global whenever it is called, which its callers may do only once. */
function unchecked(body: readonly Statement[], stores: readonly Store[][]): Keeping[] {
  const working: Statement[] = [];
  const needed = new Set<string>();
  for (let at = body.length - 1; at >= 0; at--) {
    const statement = body[at] as Statement;
    const [root] = chainAt(statement.tokens, 0);
    const feeds = [...namesBoundIn(statement.tokens), root ?? ''].some((name) => needed.has(name));
    if (!feeds && !stores[at]?.some(({ names }) => names.length > 0)) continue;
    working.unshift(statement);
    for (const word of wordsOf(statement.tokens)) needed.add(word);
  }
  const lines = linesAtWork(working);
  return lines ? [{ lines, names: stores.flat().flatMap(({ names }) => names) }] : [];
}

function combined(...lists: Keeping[][]): Keeping | undefined {
  const all = lists.flat();
  if (all.length === 0) return undefined;
  return {
    lines: unique(all.flatMap(({ lines = [] }) => lines)),
    names: unique(all.flatMap(({ names }) => names)),
    ...(all.every(({ isPerObject }) => isPerObject) && { isPerObject: true }),
  };
}

/** Undefined where the statements call nothing. A bare `return` is left out, since every caller gets there. */
function linesAtWork(statements: readonly Statement[]): number[] | undefined {
  const calls = ({ tokens }: Statement): boolean =>
    tokens.some(({ text }) => text === '(' || text === 'import');
  const readsProperty = ({ tokens }: Statement): boolean =>
    tokens.slice(findOutermost(tokens, '=') + 1).some(({ text }) => text === '.' || text === '[');
  const working = statements.filter(
    (statement) => statement.tokens[0]?.text !== 'return' || calls(statement),
  );
  if (!working.some((statement) => calls(statement) || readsProperty(statement))) return undefined;
  return unique(
    working.flatMap(({ first, last, body }) => {
      const end = Math.max(first, body?.[0] ? body[0].first - 1 : last);
      return Array.from({ length: end - first + 1 }, (_, offset) => first + offset);
    }),
  );
}

/** Functions of this file, and methods of the same object. */
function calledIn(tokens: readonly Token[]): string[] {
  return tokens.flatMap(({ kind, text }, at) => {
    const isOwn = tokens[at - 1]?.text !== '.' || /^(?:self|cls)$/.test(tokens[at - 2]?.text ?? '');
    return kind === 'name' && tokens[at + 1]?.text === '(' && isOwn ? text : [];
  });
}
