import { getOrCreate } from '../model/collections.ts';
import { isFailure, type TestResult } from '../model/result.ts';
import { digest } from '../system/files.ts';
import { readFlakes } from './flakes.ts';
import { runsMatching, summariesOf, unpacked } from './runs.ts';
import { type PastResult, type RunFilter, type RunSummary, SEARCHED_RUNS, type TestTally } from './store.ts';
import type { Database } from './tables.ts';
import { addToTally, emptyTally } from './tally.ts';
import { storable } from './text.ts';

export function recentRuns(db: Database, filter: RunFilter, limit: number): Promise<RunSummary[]> {
  return summariesOf(runsMatching(db, filter), limit);
}

export async function findTests(db: Database, filter: RunFilter, text: string): Promise<string[]> {
  const wanted = storable(text);
  const fragment = wanted.toLowerCase();
  const seen = new Set<string>();
  for await (const [, results] of searchedRuns(db, filter)) {
    for (const { id } of results) {
      if (id === wanted) return [id];
      seen.add(id);
    }
  }
  return [...seen].filter((id) => id.toLowerCase().includes(fragment)).sort();
}

export async function testHistory(
  db: Database,
  filter: RunFilter,
  testId: string,
  limit: number,
): Promise<PastResult[]> {
  const wanted = storable(testId);
  const past = new Map<number, PastResult>();
  for await (const [run, own] of searchedRuns(db, filter, [wanted])) {
    // Two reports of one upload may both hold the test, and a failure is what matters.
    const result = own.find(({ outcome }) => isFailure(outcome)) ?? own[0];
    if (result) past.set(run.id, { run, result });
    if (past.size >= limit) break;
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

export async function testTallies(
  db: Database,
  filter: RunFilter,
  testIds?: readonly string[],
): Promise<TestTally[]> {
  const tallies = new Map<string, TestTally>();
  const runIds = new Set<number>();
  for await (const [run, results] of searchedRuns(db, filter, testIds?.map(storable))) {
    runIds.add(run.id);
    for (const { id, file, outcome, durationMs } of results) {
      const own = getOrCreate(tallies, id, () => emptyTally(id, file, outcome));
      addToTally(own, outcome, durationMs);
    }
  }
  for (const { testId, runId } of await readFlakes(db, filter)) {
    const own = tallies.get(testId);
    if (own && runIds.has(runId)) own.flakes++;
  }
  return [...tallies.values()];
}

export async function resultsOf(db: Database, repo: string, id: number): Promise<readonly TestResult[]> {
  for await (const [, results] of searchedRuns(db, { repo, id })) return results;
  return [];
}

async function* searchedRuns(
  db: Database,
  filter: RunFilter,
  testIds?: readonly string[],
): AsyncGenerator<[RunSummary, readonly TestResult[]]> {
  const runs = await recentRuns(db, filter, SEARCHED_RUNS);
  for await (const [run, { results }] of unpacked(db, filter.repo, runs, testIds && new Set(testIds)))
    yield [run, results];
}
