// Numbers for the IDs and paths in a shared store's runs. Spelled out in each run, they would be most of its bytes.
import { DAY_MS } from '../model/triage.ts';
import { digest } from '../system/files.ts';
import { inTurn } from './lock.ts';
import { type Numbered, type RunContent, resultAt } from './packed.ts';
import { type Database, inBatches, VALUES_PER_LIST } from './tables.ts';

interface Entry {
  id: number;
  usedAt: number;
}

/** Gives new names the next numbers, and marks all of them as in use, so that retention keeps them. */
export async function numberNames(
  db: Database,
  repo: string,
  { results, wholeFiles }: RunContent,
): Promise<Map<string, number>> {
  const names = new Set(results.map(({ id }) => id));
  for (const { file } of results) if (file !== undefined) names.add(file);
  for (const file of wholeFiles) names.add(file);
  const now = Date.now();
  const numbers = new Map<string, number>();
  for (const [name, { id, usedAt }] of await entriesOf(db, repo, names))
    if (usedAt > now - DAY_MS) numbers.set(name, id);
  if (numbers.size === names.size) return numbers;

  await inTurn(db, repo, async (transaction) => {
    const rest = [...names].filter((name) => !numbers.has(name));
    const known = await entriesOf(transaction, repo, rest);
    const { last } = await transaction
      .selectFrom('names')
      .select(({ fn }) => fn.max<number | null>('id').as('last'))
      .where('repo', '=', repo)
      .executeTakeFirstOrThrow();
    let next = (last ?? 0) + 1;
    for (const name of rest) numbers.set(name, known.get(name)?.id ?? next++);
    for (const batch of inBatches(rest)) {
      const rows = batch.map((name) => {
        return { repo, id: numbers.get(name) as number, name_key: digest(name), name, used_at: now };
      });
      await transaction
        .insertInto('names')
        .values(rows)
        .onConflict((conflict) => conflict.columns(['repo', 'id']).doUpdateSet({ used_at: now }))
        .execute();
    }
  });
  return numbers;
}

async function entriesOf(db: Database, repo: string, names: Iterable<string>): Promise<Map<string, Entry>> {
  const byKey = new Map(Array.from(names, (name) => [digest(name), name]));
  const entries = new Map<string, Entry>();
  for (const keys of inBatches([...byKey.keys()], VALUES_PER_LIST)) {
    const rows = await db
      .selectFrom('names')
      .select(['id', 'name_key', 'used_at'])
      .where('repo', '=', repo)
      .where('name_key', 'in', keys)
      .execute();
    for (const { id, name_key, used_at } of rows)
      entries.set(byKey.get(name_key) as string, { id, usedAt: Number(used_at) });
  }
  return entries;
}

/** Turns numbered runs back into results, and asks for each name once. @param only the tests that are wanted */
export function createSpeller(
  db: Database,
  repo: string,
  only?: ReadonlySet<string>,
): (run: Numbered) => Promise<RunContent> {
  const names = new Map<number, string>();
  let wanted: Set<number> | undefined;
  return async (run) => {
    if (only) wanted ??= new Set(Array.from((await entriesOf(db, repo, only)).values(), ({ id }) => id));
    const places: number[] = [];
    const unknown = new Set<number>();
    const need = (id = 0): unknown => id === 0 || names.has(id) || unknown.add(id);
    run.test.forEach((test, at) => {
      if (wanted && !wanted.has(test)) return;
      places.push(at);
      need(test);
      need(run.file[at]);
    });
    const whole = only ? [] : run.whole;
    for (const file of whole) need(file);
    for (const ids of inBatches([...unknown], VALUES_PER_LIST)) {
      const rows = db
        .selectFrom('names')
        .select(['id', 'name'])
        .where('repo', '=', repo)
        .where('id', 'in', ids);
      for (const { id, name } of await rows.execute()) names.set(id, name);
    }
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
