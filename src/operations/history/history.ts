import { pathMatcher } from '../../checkout/checkout.ts';
import { openRepository } from '../../checkout/repository.ts';
import { ThresherError } from '../../model/errors.ts';
import type { Counts, Outcome } from '../../model/result.ts';
import {
  type PastResult,
  type RunFilter,
  type RunSummary,
  SEARCHED_RUNS,
  type Store,
} from '../../store/store.ts';
import { askHistory, oneTestAmong, type Scope, scopeOf } from './scope.ts';
import {
  type BranchStats,
  branchesOf,
  type FailureGroup,
  groupsOf,
  statsOf,
  type TestStats,
  toFineSeconds,
} from './stats.ts';

/** The window holds for what is summed up. Runs and results are listed however old they are. */
export interface HistoryRequest extends Scope {
  /** A test's ID, or a part of it that no other has. */
  test?: string;
  /** A test file, a folder or a glob. */
  file?: string;
  slowest?: boolean;
  failures?: boolean;
  branches?: boolean;
  limit: number;
}

export interface RunOrigin {
  run_id: number;
  started_at: string;
  source: RunSummary['source'];
  branch: string | null;
  commit: string | null;
  variant: string;
}

export interface RunEntry extends RunOrigin {
  base_commit: string | null;
  tree: string | null;
  shard: string | null;
  ci_run_id: string | null;
  run_attempt: number | null;
  trusted: boolean;
  complete: boolean;
  counts: Counts;
  time_s: number;
  /** As an upload through the API gave it. */
  coverage_pct: number | null;
  time_saved_s: number | null;
  /** A runner did not get to its end. */
  unfinished: boolean;
}

export interface ResultEntry extends RunOrigin {
  outcome: Outcome;
  passed_after_retry: boolean;
  time_s: number;
  message: string | null;
}

export interface TestHistory {
  test: string;
  results: ResultEntry[];
  /** Null where it has no result in the window. */
  stats: TestStats | null;
  groups: FailureGroup[];
}

type View =
  | { runs: RunEntry[] }
  | TestHistory
  | { tests: TestStats[] }
  | { groups: FailureGroup[] }
  | { branches: BranchStats[] };

export type History = { repo: string } & View;

export async function history(request: HistoryRequest): Promise<History> {
  const { test, file, slowest, failures, branches, limit } = request;
  const list = async <Entry>(
    ask: (store: Store, filter: RunFilter) => Promise<Entry[]>,
    toView: (entries: Entry[]) => View,
  ): Promise<History> => {
    const { repo, found = [] } = await askHistory(request, ask);
    return { repo, ...toView(found.slice(0, limit)) };
  };
  if (test !== undefined) return historyOfTest(request, test);
  if (branches) return list(branchesOf, (entries) => ({ branches: entries }));
  if (failures)
    return list(
      async (store, filter) => groupsOf(await store.pastFailures(filter)),
      (groups) => ({ groups }),
    );
  if (file === undefined && !slowest)
    return list(
      (store, filter) => store.recentRuns({ ...filter, since: undefined }, limit),
      (runs) => ({ runs: runs.map(toRunEntry) }),
    );
  const isWanted = await fileFilter(request);
  const weight = (stats: TestStats): number => (slowest ? stats.mean_s : stats.failures + stats.flakes);
  return list(
    async (store, filter) =>
      [...(await statsOf(store, filter)).values()]
        .filter(isWanted)
        .sort((one, other) => weight(other) - weight(one)),
    (tests) => ({ tests }),
  );
}

async function historyOfTest(request: HistoryRequest, text: string): Promise<History> {
  const { repo, found } = await askHistory(
    request,
    async (store, inWindow): Promise<TestHistory | undefined> => {
      const filter = { ...inWindow, since: undefined };
      if ((await store.recentRuns(filter, 1)).length === 0) return undefined;
      const where = `in the last ${SEARCHED_RUNS} runs of ${scopeOf(filter)}`;
      const test = oneTestAmong(await store.findTests(filter, text), text, where);
      return {
        test,
        results: (await store.testHistory(filter, test, request.limit)).map(toResultEntry),
        stats: (await statsOf(store, inWindow, [test])).get(test) ?? null,
        groups: groupsOf(await store.pastFailures(inWindow, test)),
      };
    },
  );
  if (found) return { repo, ...found };
  throw new ThresherError(
    'usage',
    `"${text}" has no history, because no run is stored for ${scopeOf({ ...request, repo })}. Store one with \`thresher run\` or \`thresher record\`.`,
  );
}

async function fileFilter({ cwd, file }: HistoryRequest): Promise<(stats: TestStats) => boolean> {
  if (file === undefined) return () => true;
  const fits = pathMatcher((await openRepository(cwd)).root, cwd, file);
  return (stats) => stats.file !== null && fits(stats.file);
}

export function toRunOrigin(run: RunSummary): RunOrigin {
  return {
    run_id: run.id,
    started_at: run.startedAt.toISOString(),
    source: run.source,
    branch: run.branch ?? null,
    commit: run.commit ?? null,
    variant: run.variant,
  };
}

export function toRunEntry(run: RunSummary): RunEntry {
  return {
    ...toRunOrigin(run),
    base_commit: run.baseCommit ?? null,
    tree: run.tree ?? null,
    shard: run.shard ?? null,
    ci_run_id: run.ciRunId ?? null,
    run_attempt: run.attempt ?? null,
    trusted: run.trusted,
    complete: run.complete,
    counts: run.counts,
    time_s: toFineSeconds(run.durationMs),
    coverage_pct: run.coveragePct ?? null,
    time_saved_s: run.timeSavedMs === undefined ? null : toFineSeconds(run.timeSavedMs),
    unfinished: Boolean(run.problems?.length),
  };
}

export function toResultEntry({ run, result }: PastResult): ResultEntry {
  return {
    ...toRunOrigin(run),
    outcome: result.outcome,
    passed_after_retry: result.passedAfterRetry === true,
    time_s: toFineSeconds(result.durationMs),
    message: result.message ?? null,
  };
}
