// Finds the functions that save their results: behind a caching decorator, in a global, or on their object.
import { addTo, unique } from '../../../model/collections.ts';
import type { Keeping, Routine } from '../../anatomy.ts';
import { afterChain, chainAt, closerOf, findOutermost, itemsIn } from '../brackets.ts';
import { importsOf } from '../imports.ts';
import { parameterNamesOf } from '../parameters.ts';
import { declarationOf, type Statement } from '../statements.ts';
import type { Token } from '../tokens.ts';
import { bindsOf } from './names.ts';
import { type Definition, ownStatements } from './routines.ts';
import { behindCheck, type FunctionBody, unchecked, whereAbsent } from './saving.ts';
import { namesBoundIn, type Store, type Surroundings, storesIn, targetsIn, wordsOf } from './stores.ts';

type CacheCheck = (name: string) => boolean;

/** A compiled function is entered once or never, like a cached one. */
const CACHING = /cache|memo|lazy|once|singleton|reify|jit|vectorize|defaultdict/i;
/** A set-up has a span of its own, and a context manager puts back what it found. */
const SETS_UP = /^(?:set_?up|tear_?down)_?(?:class|module|method|function)?$|contextmanager$|^fixture$/i;
/** Python calls these only for what is not there yet, so later readers enter no function. */
const FILLS_A_GAP = /^__(?:missing|getattr)__$/;

/**
 * Returns the names of the functions from other modules that this one wraps in a cache.
 * @param names `variables` are the top-level names that the module itself assigns
 */
export function markKeepers(
  module: Statement[],
  definitions: Definition[],
  names: Omit<Surroundings, 'ownAttributes'> & { variables: ReadonlySet<string> },
): string[] {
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
  definitions.forEach((definition, at) => {
    const name = nameOf(definition);
    for (const store of setsUp(definition) ? [] : (stores[at]?.flat() ?? [])) addTo(storesOf, name, store);
    wordsOfHelper.set(name, wordsOf((bodies[at] as Statement[]).flatMap(({ tokens }) => tokens)));
  });
  const looksAt = (tokens: readonly Token[], word: string): boolean =>
    wordsOf(tokens).has(word) || calledIn(tokens).some((name) => wordsOfHelper.get(name)?.has(word));
  const isCaching = createCacheCheck(module);
  const wrapped = wrappedIn(module, isCaching);

  definitions.forEach((definition, at) => {
    const { routine, statement, isMethod } = definition;
    const [statements, own] = [bodies[at] as Statement[], stores[at] as Store[][]];
    const body: FunctionBody = {
      statements,
      stores: statements.map(({ tokens }, index) => [
        ...(own[index] as Store[]),
        ...calledIn(tokens).flatMap((name) => storesOf.get(name) ?? []),
      ]),
      self: isMethod ? parameterNamesOf(statement)[0] : undefined,
      globals: names.variables,
      looksAt,
    };
    const keeps = byDecorator(definition, wrapped, isCaching) ?? byBody(definition, body, own);
    if (keeps) routine.keeps = keeps;
    if (isTest(routine) && own.flat().some(({ names }) => names.length > 0)) routine.leavesState = true;
  });
  return [...wrapped.keys()]
    .filter((name) => !wordsOfHelper.has(name) && (names.globals.has(name) || name.includes('.')))
    .map((name) => name.replace(/.*\./, ''));
}

function byBody(definition: Definition, body: FunctionBody, own: readonly Store[][]): Keeping | undefined {
  // What a test leaves behind is no result that others may rely on.
  if (isTest(definition.routine) && !body.statements.some(returnsValue)) return undefined;
  if (FILLS_A_GAP.test(nameOf(definition))) {
    const saves =
      own.flat().length > 0 ||
      ['globals', 'import_module', '__import__'].some((word) =>
        body.statements.some(({ tokens }) => wordsOf(tokens).has(word)),
      );
    if (saves) return { names: [], isHandedOn: true };
  }
  const checked = behindCheck(body).filter(({ isPerObject }) => !isPerObject || mayBeLazy(definition, body));
  const all = [
    ...checked,
    ...(checked.length > 0 ? [] : whereAbsent(body)),
    ...(setsUp(definition) ? [] : unchecked(body, own)),
  ];
  if (all.length === 0) return undefined;
  return {
    lines: unique(all.flatMap(({ lines = [] }) => lines)),
    names: unique(all.flatMap(({ names }) => names)),
    ...(all.every(({ isPerObject }) => isPerObject) && { isPerObject: true }),
    ...(all.some(({ lingers }) => lingers) && { lingers: true }),
  };
}

/** It gives back what it saves, or is given nothing to save, or does nothing twice. Others only alter their object. */
function mayBeLazy(definition: Definition, { statements, stores }: FunctionBody): boolean {
  if (parameterNamesOf(definition.statement).length === 1 || nameOf(definition) === '__init__') return true;
  const saved = new Set(stores.flat().map(({ word }) => word));
  const holdsSaved = (tokens: readonly Token[]): boolean =>
    [...wordsOf(tokens)].some((word) => saved.has(word));
  const isFlag = ({ tokens, body }: Statement): boolean =>
    body !== undefined && holdsSaved(tokens) && tokens.length <= 6;
  if (
    statements.some(isFlag) &&
    statements.some(({ tokens }) => holdsSaved(tokens) && tokens.at(-1)?.text === 'True')
  )
    return true;
  for (const { tokens } of statements)
    if (holdsSaved(tokens)) for (const name of namesBoundIn(tokens)) saved.add(name);
  return statements.some(
    ({ tokens }) => /^(?:return|yield)$/.test(tokens[0]?.text ?? '') && holdsSaved(tokens),
  );
}

/** Also knows `lru` for a cache, after `from functools import lru_cache as lru` or `lru = lru_cache(None)`. */
function createCacheCheck(module: readonly Statement[]): CacheCheck {
  const aliases = new Set<string>();
  const isCaching: CacheCheck = (name) => CACHING.test(name) || aliases.has(name);
  const visit = ({ tokens, body = [] }: Statement): void => {
    for (const [local, imported] of importsOf(tokens)?.flatMap(({ names = [] }) => names) ?? [])
      if (isCaching(imported)) aliases.add(local);
    if (tokens[0] && tokens[1]?.text === '=' && isCaching(chainAt(tokens, 2).at(-1) ?? ''))
      aliases.add(tokens[0].text);
    body.forEach(visit);
  };
  module.forEach(visit);
  return isCaching;
}

function byDecorator(
  definition: Definition,
  wrapped: Map<string, string[]>,
  isCaching: CacheCheck,
): Keeping | undefined {
  const { routine, isMethod } = definition;
  const [name, decorators] = [nameOf(definition), decoratorsOf(definition)];
  const caching = decorators.findIndex(isCaching);
  const wrappers = wrapped.get(name) ?? [];
  if (caching < 0 && wrappers.length === 0) return undefined;
  // Nothing names a special method, and a nested function goes by whatever name its maker's caller gives it.
  const isUnnamed = name.startsWith('__') || (routine.parent !== undefined && !isMethod);
  const maker = isUnnamed ? bindsOf(routine.id.split('.')[0] ?? '') : [];
  const outer = decorators.slice(0, Math.max(caching, 0));
  return {
    names: unique([...(caching < 0 ? [] : bindsOf(name, isMethod)), ...wrappers, ...maker]),
    ...(!decorators.some((one) => /property|reify|attribute/i.test(one)) &&
      !isUnnamed && { isCallable: true }),
    ...(outer.some((one) => !/(?:method|property|override|final|wraps)$/.test(one)) && { isHandedOn: true }),
  };
}

/** For `fast = lru_cache(None)(slow)`, the names under which `slow` is cached. */
function wrappedIn(
  block: readonly Statement[],
  isCaching: CacheCheck,
  wrapped = new Map<string, string[]>(),
): Map<string, string[]> {
  for (const { tokens, body } of block) {
    if (body) wrappedIn(body, isCaching, wrapped);
    const equals = body ? -1 : findOutermost(tokens, '=');
    if (equals < 1 || tokens.at(-1)?.text !== ')' || !isCaching(chainAt(tokens, equals + 1).at(-1) ?? ''))
      continue;
    const name = targetsIn(tokens)[0]?.at(-1)?.text ?? '';
    const lastCall = tokens.findLastIndex(
      ({ text }, at) => text === '(' && closerOf(tokens, at) === tokens.length - 1,
    );
    for (const argument of itemsIn(tokens, lastCall)) {
      const chain = chainAt(argument, 0);
      if (afterChain(0, chain) !== argument.length) continue;
      const key = chain[0] === 'self' ? (chain.at(-1) as string) : chain.join('.');
      for (const mention of [name, `:${name}`, `.${name}`]) addTo(wrapped, key, mention);
    }
  }
  return wrapped;
}

function isTest({ id }: Routine): boolean {
  return /^(?:Test\w*\.|\w+Tests?(?:Case)?\.)?test/.test(id);
}

/** No test does, so this tells a helper such as `testing_config` from one. */
function returnsValue({ tokens }: Statement): boolean {
  return tokens[0]?.text === 'return' && tokens.length > 1;
}

function setsUp(definition: Definition): boolean {
  return [nameOf(definition), ...decoratorsOf(definition).map((name) => name.replace(/.*\./, ''))].some(
    (name) => SETS_UP.test(name),
  );
}

function nameOf({ statement }: Definition): string {
  return declarationOf(statement)?.name ?? '';
}

function decoratorsOf({ statement }: Definition): string[] {
  return statement.decorators?.map((decorator) => chainAt(decorator, 0).join('.')) ?? [];
}

/** Functions of this file, and methods of the same object. */
function calledIn(tokens: readonly Token[]): string[] {
  return tokens.flatMap(({ kind, text }, at) => {
    const isOwn = tokens[at - 1]?.text !== '.' || /^(?:self|cls)$/.test(tokens[at - 2]?.text ?? '');
    return kind === 'name' && tokens[at + 1]?.text === '(' && isOwn ? text : [];
  });
}
