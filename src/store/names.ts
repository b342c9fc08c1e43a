// Numbers for the IDs and paths in a shared store's runs. Spelled out in each run, they would be most of its bytes.
import { DAY_MS } from '../model/triage.ts';
import { digest } from '../system/files.ts';
import { inTurn } from './lock.ts';
import { type KnownNames, knownNames, type Name } from './name-cache.ts';
import { type Numbered, type RunContent, resultAt } from './packed.ts';
import { type Database, inBatches, VALUES_PER_LIST } from './tables.ts';

/** Gives new names the next numbers, and marks all of them as in use, so that retention keeps them. */
export async function numberNames(
  db: Database,
  repo: string,
  { results, wholeFiles }: RunContent,
): Promise<(name: string) => number> {
  const known = await knownNames(db, repo);
  const now = Date.now();
  const isStale = (name: string): boolean => (known.byName.get(name)?.usedAt ?? 0) < now - DAY_MS;
  const unknown = new Set(wholeFiles.filter(isStale));
  for (const { id, file } of results) {
    if (isStale(id)) unknown.add(id);
    if (file !== undefined && isStale(file)) unknown.add(file);
  }
  for (const entry of await lookUp(db, repo, 'name_key', [...unknown].map(digest))) known.add(entry);
  const stale = [...unknown].filter(isStale);
  if (stale.length > 0)
    for (const entry of await inTurn(db, repo, (transaction) => renew(transaction, repo, stale, now)))
      known.add(entry);
  return (name) => (known.byName.get(name) as Name).id;
}

async function renew(db: Database, repo: string, names: readonly string[], usedAt: number): Promise<Name[]> {
  const stored = new Map(
    (await lookUp(db, repo, 'name_key', names.map(digest))).map(({ name, id }) => [name, id]),
  );
  const { last } = await db
    .selectFrom('names')
    .select(({ fn }) => fn.max<number | null>('id').as('last'))
    .where('repo', '=', repo)
    .executeTakeFirstOrThrow();
  let next = (last ?? 0) + 1;
  const entries = names.map((name) => ({ id: stored.get(name) ?? next++, name, usedAt }));
  for (const batch of inBatches(entries)) {
    await db
      .insertInto('names')
      .values(batch.map(({ id, name }) => ({ repo, id, name_key: digest(name), name, used_at: usedAt })))
      .onConflict((conflict) => conflict.columns(['repo', 'id']).doUpdateSet({ used_at: usedAt }))
      .execute();
  }
  return entries;
}

async function lookUp(
  db: Database,
  repo: string,
  column: 'id' | 'name_key',
  values: readonly (number | string)[],
): Promise<Name[]> {
  const entries: Name[] = [];
  for (const batch of inBatches(values, VALUES_PER_LIST)) {
    const rows = await db
      .selectFrom('names')
      .select(['id', 'name', 'used_at'])
      .where('repo', '=', repo)
      .where(column, 'in', batch)
      .execute();
    for (const { id, name, used_at } of rows) entries.push({ id, name, usedAt: Number(used_at) });
  }
  return entries;
}

/** Turns numbered runs back into results. @param only the tests that are wanted */
export function createSpeller(
  db: Database,
  repo: string,
  only?: ReadonlySet<string>,
): (run: Numbered) => Promise<RunContent> {
  let known: KnownNames | undefined;
  let wanted: Set<number> | undefined;
  return async (run) => {
    known ??= await knownNames(db, repo);
    if (only)
      wanted ??= new Set((await lookUp(db, repo, 'name_key', [...only].map(digest))).map(({ id }) => id));
    const names = known.byId;
    const places: number[] = [];
    const unknown = new Set<number>();
    const need = (id = 0): void => {
      if (id !== 0 && !names.has(id)) unknown.add(id);
    };
    run.test.forEach((test, at) => {
      if (wanted && !wanted.has(test)) return;
      places.push(at);
      need(test);
      need(run.file[at]);
    });
    const whole = only ? [] : run.whole;
    for (const file of whole) need(file);
    for (const entry of await lookUp(db, repo, 'id', [...unknown])) known.add(entry);
    const nameOf = (id = 0): string => {
      const name = names.get(id);
      if (name === undefined) throw new Error(`a run of ${repo} uses name ${id}, which is not stored`);
      return name;
    };
    return {
      results: places.map((at) => resultAt(run, at, nameOf(run.test[at]), names.get(run.file[at] ?? 0))),
      wholeFiles: whole.map((file) => nameOf(file)),
    };
  };
}
