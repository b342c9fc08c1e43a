// The order in which runs took their files. A test that another pollutes fails in one order and passes in the next.

import { runsMatching, withDetails } from './runs.ts';
import type { NewRun } from './store.ts';
import type { Database } from './tables.ts';

/** By run, for those that did not keep their runner's own order. */
export async function fileOrdersOf(
  db: Database,
  repo: string,
  runIds: readonly number[],
): Promise<Map<number, string[]>> {
  const rows = await db
    .selectFrom('run_details')
    .select(['run_id', 'file_order'])
    .where('repo', '=', repo)
    .where('run_id', 'in', runIds)
    .execute();
  return new Map(
    rows.flatMap(({ run_id, file_order }) => (file_order ? [[run_id, JSON.parse(file_order)]] : [])),
  );
}

export async function failingOrder(
  db: Database,
  { repo, variant, shard, code = '' }: Pick<NewRun, 'repo' | 'variant' | 'shard' | 'code'>,
  onlyTrusted = false,
): Promise<string[] | undefined> {
  const row = await withDetails(runsMatching(db, { repo, variant }))
    .select('file_order')
    .where('code', '=', code)
    .where('shard', shard === undefined ? 'is' : '=', shard ?? null)
    .$if(onlyTrusted, (query) => query.where('trusted', '=', 1))
    .where('failed', '>', 0)
    .orderBy('run_id', 'desc')
    .limit(1)
    .executeTakeFirst();
  return row && JSON.parse(row.file_order ?? '[]');
}

/** Whether the files that both runs had came in the same order. A runner's own is taken to be that of their paths. */
export function isSameOrder(
  one: readonly string[] | undefined,
  other: readonly string[] | undefined,
): boolean {
  const [first, second] = [one ?? other?.toSorted() ?? [], other ?? one?.toSorted() ?? []];
  const among = (files: readonly string[], known: ReadonlySet<string>): string =>
    files.filter((file) => known.has(file)).join('\0');
  return among(first, new Set(second)) === among(second, new Set(first));
}
