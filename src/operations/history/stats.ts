// Sums up the runs in the window: by test, by branch and by signature.
import { addTo, getOrCreate, unique } from '../../model/collections.ts';
import { isFailure, type Outcome, type TestResult } from '../../model/result.ts';
import {
  type PastFailure,
  type RunFilter,
  type RunSummary,
  SEARCHED_RUNS,
  type Store,
} from '../../store/store.ts';

export interface TestStats {
  test: string;
  file: string | null;
  /** Those that did not skip it. */
  runs: number;
  failures: number;
  /** Failures that are known to have been chance, and passes that needed a retry. */
  flakes: number;
  mean_s: number;
  max_s: number;
  last_outcome: Outcome;
}

export interface BranchStats {
  branch: string | null;
  runs: number;
  failed_runs: number;
  last_run_id: number;
  last_started_at: string;
  last_counts: RunSummary['counts'];
}

export interface FailureGroup {
  signature: string;
  failures: number;
  tests: string[];
  first_run_id: number;
  last_run_id: number;
}

export async function statsOf(
  store: Store,
  filter: RunFilter,
  isWanted: (result: TestResult) => boolean,
): Promise<Map<string, TestStats>> {
  const stats = new Map<string, TestStats>();
  const runIds = new Set<number>();
  for await (const [run, results] of store.runsWithResults(filter)) {
    runIds.add(run.id);
    for (const { id, file = null, outcome, durationMs } of results.filter(isWanted)) {
      const own = getOrCreate(stats, id, (test) => {
        return { test, file, runs: 0, failures: 0, flakes: 0, mean_s: 0, max_s: 0, last_outcome: outcome };
      });
      if (outcome === 'skipped') continue;
      own.runs++;
      own.failures += Number(isFailure(outcome));
      own.mean_s += (durationMs / 1000 - own.mean_s) / own.runs;
      own.max_s = Math.max(own.max_s, toSeconds(durationMs));
    }
  }
  for (const own of stats.values()) own.mean_s = toSeconds(own.mean_s * 1000);
  for (const { testId, runId } of await store.flakes(filter)) {
    const own = stats.get(testId);
    if (own && runIds.has(runId)) own.flakes++;
  }
  return stats;
}

/** The most recently tested first. */
export async function branchesOf(store: Store, filter: RunFilter): Promise<BranchStats[]> {
  const byBranch = new Map<string | null, RunSummary[]>();
  for (const run of await store.recentRuns(filter, SEARCHED_RUNS)) addTo(byBranch, run.branch ?? null, run);
  return [...byBranch].map(([branch, runs]) => {
    const { id, startedAt, counts } = runs[0] as RunSummary;
    return {
      branch,
      runs: runs.length,
      failed_runs: runs.filter((run) => run.counts.failed > 0).length,
      last_run_id: id,
      last_started_at: startedAt.toISOString(),
      last_counts: counts,
    };
  });
}

/** The most frequent first. @param failures the newest first */
export function groupsOf(failures: readonly PastFailure[]): FailureGroup[] {
  const bySignature = new Map<string, PastFailure[]>();
  for (const failure of failures) addTo(bySignature, failure.way.signature, failure);
  const groups = [...bySignature].map(([signature, own]) => ({
    signature,
    failures: own.length,
    tests: unique(own.map(({ testId }) => testId)),
    first_run_id: (own.at(-1) as PastFailure).runId,
    last_run_id: (own[0] as PastFailure).runId,
  }));
  return groups.sort((one, other) => other.failures - one.failures);
}

export function toSeconds(ms: number): number {
  return Math.round(ms * 10) / 10_000;
}
