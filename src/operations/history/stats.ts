// Sums up the runs in the window: by test, by branch and by signature.
import { groupBy, unique } from '../../model/collections.ts';
import type { Outcome } from '../../model/result.ts';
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

/** By test: for these, or for all. */
export async function statsOf(
  store: Store,
  filter: RunFilter,
  tests?: readonly string[],
): Promise<Map<string, TestStats>> {
  const tallies = await store.testTallies(filter, tests);
  return new Map(
    tallies.map(({ testId: test, file = null, runs, failures, flakes, meanMs, maxMs, lastOutcome }) => [
      test,
      {
        test,
        file,
        runs,
        failures,
        flakes,
        mean_s: toSeconds(meanMs),
        max_s: toSeconds(maxMs),
        last_outcome: lastOutcome,
      },
    ]),
  );
}

/** The most recently tested first. */
export async function branchesOf(store: Store, filter: RunFilter): Promise<BranchStats[]> {
  const byBranch = groupBy(await store.recentRuns(filter, SEARCHED_RUNS), ({ branch }) => branch ?? null);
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
  const bySignature = groupBy(failures, ({ way }) => way.signature);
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
