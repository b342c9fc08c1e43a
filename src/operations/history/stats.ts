// Sums up the runs in the window: by test, by branch and by signature.
import { groupBy, unique } from '../../model/collections.ts';
import type { Outcome } from '../../model/result.ts';
import {
  type PastFailure,
  type RunFilter,
  type RunSummary,
  SEARCHED_RUNS,
  type Store,
  type TestTally,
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
  return new Map(tallies.map((tally) => [tally.testId, toTestStats(tally)]));
}

export function toTestStats(tally: TestTally): TestStats {
  return {
    test: tally.testId,
    file: tally.file ?? null,
    runs: tally.runs,
    failures: tally.failures,
    flakes: tally.flakes,
    mean_s: toFineSeconds(tally.meanMs),
    max_s: toFineSeconds(tally.maxMs),
    last_outcome: tally.lastOutcome,
  };
}

/** A test failed, or a runner did not get to its end. */
export function isRed({ counts, problems }: RunSummary): boolean {
  return counts.failed > 0 || Boolean(problems?.length);
}

/** The most recently tested first. */
export async function branchesOf(store: Store, filter: RunFilter): Promise<BranchStats[]> {
  const byBranch = groupBy(await store.recentRuns(filter, SEARCHED_RUNS), ({ branch }) => branch ?? null);
  return [...byBranch].map(([branch, runs]) => {
    const { id, startedAt, counts } = runs[0] as RunSummary;
    return {
      branch,
      runs: runs.length,
      failed_runs: runs.filter(isRed).length,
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

/** To a tenth of a millisecond, as durations are stored. */
export function toFineSeconds(ms: number): number {
  return Math.round(ms * 10) / 10_000;
}

/** The filter, with its window cut down to these runs. @param runs the newest first */
export function narrowedTo(runs: readonly RunSummary[], filter: RunFilter): RunFilter {
  return { ...filter, since: runs.at(-1)?.startedAt ?? filter.since };
}
