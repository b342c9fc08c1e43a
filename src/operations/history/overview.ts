// The health of a branch, and how the runs of a window add up over time.

import { groupBy, sumOf } from '../../model/collections.ts';
import { DAY_MS } from '../../model/triage.ts';
import type { RunFilter, RunSummary, ShadowRun, Store } from '../../store/store.ts';
import { testsInQuarantine } from '../flaky/list.ts';
import { countLeftOut, lastAttemptsOf, missingShards } from '../triage/legs.ts';
import { mondayOf, summariseShadows } from './recall.ts';
import { isRed, narrowedTo, toFineSeconds } from './stats.ts';

export interface Totals {
  runs: number;
  failed_runs: number;
  time_s: number;
  time_saved_s: number;
  /** This and the rest are of shadow runs alone. */
  shadow_runs: number;
  shadow_time_saved_s: number;
  caught: number;
  missed: number;
}

export interface BranchHealth {
  branch: string | null;
  is_default: boolean;
  is_green: boolean;
  /** The first of the CI runs in a row that ended so. */
  since: string;
  since_run_id: number;
  since_commit: string | null;
  streak: number;
  /** The streak may be longer: it reaches the oldest run that was read. */
  is_at_least: boolean;
  last_run_id: number;
}

export interface Overview extends Totals {
  /** At the end of the window, however long before it the branch was last tested. Null where it never was. */
  health: BranchHealth | null;
  period: 'day' | 'week';
  /** Oldest first, in UTC, and only those with runs. */
  periods: (Totals & { start: string })[];
  /** The window has more runs than these sums. */
  is_partial: boolean;
  /** Of those that are not in quarantine. */
  most_flaky: { test: string; broken_runs: number }[];
}

export const MOST_RUNS_SUMMED = 50_000;
const MOST_RUNS_IN_A_STREAK = 2000;
const MOST_DAYS = 120;
const MOST_FLAKY = 3;

export async function overviewOf(
  store: Store,
  filter: RunFilter,
  defaultBranch: string | undefined,
): Promise<Overview> {
  const all = await store.recentRuns(filter, MOST_RUNS_SUMMED);
  const runs = all.filter(({ source }) => source !== 'detect').reverse();
  const summed = narrowedTo(all, filter);
  const shadows = await store.shadowRuns(summed);
  const span = (runs.at(-1)?.startedAt.getTime() ?? 0) - (runs[0]?.startedAt.getTime() ?? 0);
  const period = span > MOST_DAYS * DAY_MS ? 'week' : 'day';
  const startOf = ({ startedAt }: RunSummary): string =>
    period === 'week' ? mondayOf(startedAt) : startedAt.toISOString().slice(0, 10);
  const shadowsIn = groupBy(shadows, ({ run }) => startOf(run));
  const held = await testsInQuarantine(store, filter.repo);
  const broken = (await store.flakes(summed)).filter(
    ({ proof, testId }) => proof !== 'retry' && !held.has(testId),
  );
  return {
    health: await healthOf(store, filter, defaultBranch),
    ...totalsOf(runs, shadows),
    period,
    periods: [...groupBy(runs, startOf)].map(([start, own]) => ({
      start,
      ...totalsOf(own, shadowsIn.get(start) ?? []),
    })),
    is_partial: all.length === MOST_RUNS_SUMMED,
    most_flaky: [...groupBy(broken, ({ testId }) => testId)]
      .map(([test, { length }]) => ({ test, broken_runs: length }))
      .sort((one, other) => other.broken_runs - one.broken_runs)
      .slice(0, MOST_FLAKY),
  };
}

function totalsOf(runs: readonly RunSummary[], shadows: readonly ShadowRun[]): Totals {
  const { caught, missed, runs: shadow_runs, time_saved_s } = summariseShadows(shadows);
  return {
    runs: runs.length,
    failed_runs: runs.filter(isRed).length,
    time_s: toFineSeconds(sumOf(runs, ({ durationMs }) => durationMs)),
    time_saved_s: toFineSeconds(sumOf(runs, ({ timeSavedMs = 0 }) => timeSavedMs)),
    shadow_runs,
    shadow_time_saved_s: time_saved_s,
    caught,
    missed,
  };
}

async function healthOf(
  store: Store,
  { repo, variant, until, branch: asked }: RunFilter,
  defaultBranch: string | undefined,
): Promise<BranchHealth | null> {
  const branch = asked ?? defaultBranch ?? (await store.recentRuns({ repo }, 1))[0]?.branch;
  const is_default = branch !== undefined && branch === defaultBranch;
  // Uncommitted work on the default branch says nothing of it.
  const runs = await store.recentRuns(
    { repo, variant, until, branch, onlyTrusted: is_default },
    MOST_RUNS_IN_A_STREAK,
  );
  const tested = runs.filter(({ source }) => source !== 'detect').reverse();
  // By when each first started, since an old one may be started again.
  const ciRuns = [...groupBy(tested, ({ ciRunId, id }) => ciRunId ?? id).values()]
    .map((uploads) => lastAttemptsOf(uploads, store))
    .flatMap((legs) => legs.find(isRed) ?? (isWhole(legs) ? legs.slice(0, 1) : []))
    .reverse();
  const [last] = ciRuns;
  if (!last) return null;
  const end = ciRuns.findIndex((run) => isRed(run) !== isRed(last));
  const streak = end < 0 ? ciRuns.length : end;
  const first = ciRuns[streak - 1] ?? last;
  return {
    branch: branch ?? null,
    is_default,
    is_green: !isRed(last),
    since: first.startedAt.toISOString(),
    since_run_id: first.id,
    since_commit: first.commit ?? null,
    streak,
    is_at_least: end < 0 && runs.length === MOST_RUNS_IN_A_STREAK,
    last_run_id: last.id,
  };
}

/** Whether a CI run left no test out, so that its passing can turn a branch green. A report counts if any test in it passed. */
function isWhole(legs: readonly RunSummary[]): boolean {
  const isAll = ({ complete, shard, budget, source, counts }: RunSummary): boolean =>
    complete || shard !== undefined || budget !== undefined || (source === 'record' && counts.passed > 0);
  return legs.every(isAll) && missingShards(legs).length + countLeftOut(legs) === 0;
}
