import type { RunSelection, SelectionOutline } from '../model/run-selection.ts';
import { packJson, unpackJson } from './packed.ts';
import type { Database } from './tables.ts';

const FORMAT = 1;

export async function insertSelection(
  db: Database,
  repo: string,
  runId: number,
  { tests, test_count, ...outline }: RunSelection,
): Promise<void> {
  await db
    .insertInto('run_selections')
    .values({
      repo,
      run_id: runId,
      outline: JSON.stringify(outline),
      tests: packJson(FORMAT, { tests, test_count }),
    })
    .execute();
}

export async function selectionOf(
  db: Database,
  repo: string,
  runId: number,
): Promise<RunSelection | undefined> {
  const row = await db
    .selectFrom('run_selections')
    .select(['outline', 'tests'])
    .where((where) => where.and({ repo, run_id: runId }))
    .executeTakeFirst();
  return row && { ...JSON.parse(row.outline), ...unpackJson<object>(row.tests, FORMAT, 'a selection') };
}

/** By run, for those that have one. */
export async function selectionOutlines(
  db: Database,
  repo: string,
  runIds: readonly number[],
): Promise<Map<number, SelectionOutline>> {
  if (runIds.length === 0) return new Map();
  const rows = await db
    .selectFrom('run_selections')
    .select(['run_id', 'outline'])
    .where('repo', '=', repo)
    .where('run_id', 'in', runIds)
    .execute();
  return new Map(rows.map(({ run_id, outline }) => [run_id, JSON.parse(outline)]));
}
