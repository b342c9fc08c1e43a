import { isFailure, type TestResult } from '../model/result.ts';
import { digest } from '../system/files.ts';
import { runsMatching, summariesOf, unpacked } from './runs.ts';
import { type PastResult, type RunFilter, type RunSummary, SEARCHED_RUNS } from './store.ts';
import type { Database } from './tables.ts';
import { storable } from './text.ts';

export function recentRuns(db: Database, filter: RunFilter, limit: number): Promise<RunSummary[]> {
  return summariesOf(runsMatching(db, filter), limit);
}

export async function findTests(db: Database, filter: RunFilter, text: string): Promise<string[]> {
  const wanted = storable(text);
  const fragment = wanted.toLowerCase();
  const found = new Set<string>();
  for await (const [, results] of searchedRuns(db, filter)) {
    for (const { id } of results) {
      if (id === wanted) return [id];
      if (id.toLowerCase().includes(fragment)) found.add(id);
    }
  }
  return [...found].sort();
}

export async function testHistory(
  db: Database,
  filter: RunFilter,
  testId: string,
  limit: number,
): Promise<PastResult[]> {
  const wanted = storable(testId);
  const past = new Map<number, PastResult>();
  for await (const [run, results] of searchedRuns(db, filter)) {
    if (past.size >= limit) break;
    // Two reports of one upload may both hold the test, and a failure is what matters.
    const own = results.filter(({ id }) => id === wanted);
    const result = own.find(({ outcome }) => isFailure(outcome)) ?? own[0];
    if (result) past.set(run.id, { run, result });
  }
  if (past.size === 0) return [];
  const messages = await db
    .selectFrom('non_passes')
    .select(['run_id', 'outcome', 'message'])
    .where((where) => where.and({ repo: storable(filter.repo), test_key: digest(wanted) }))
    .where('run_id', 'in', [...past.keys()])
    .orderBy('position')
    .execute();
  for (const { run_id, outcome, message } of messages) {
    const result = past.get(run_id)?.result;
    if (result?.outcome === outcome && message !== null) result.message ??= message;
  }
  return [...past.values()];
}

export async function* searchedRuns(
  db: Database,
  filter: RunFilter,
): AsyncGenerator<[RunSummary, readonly TestResult[]]> {
  const runs = await recentRuns(db, filter, SEARCHED_RUNS);
  for await (const [run, { results }] of unpacked(db, filter.repo, runs)) yield [run, results];
}
