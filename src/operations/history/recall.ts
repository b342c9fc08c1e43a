// What shadow runs have shown: how many real failures the selection caught, and the time that it saved.
import { groupBy, sumOf } from '../../model/collections.ts';
import { MISS_CAUSES, type MissCause, type ShadowMiss } from '../../model/shadow.ts';
import { DAY_MS } from '../../model/triage.ts';
import type { ShadowRun } from '../../store/store.ts';
import { askHistory, type Scope } from './scope.ts';

export interface RecallRequest extends Omit<Scope, 'windowDays'> {
  /** 0 for all history. */
  days: number;
  by?: 'week';
}

export interface Recall {
  /** The legs and shards of one CI run count as one. */
  runs: number;
  caught: number;
  missed: number;
  /** Null where nothing failed. Rounded down, so that 100 means all. */
  recall_pct: number | null;
}

export interface Period extends Recall {
  /** The same over the runs in which the selection would have left something out. */
  selective: Recall;
  test_time_s: number;
  time_saved_s: number;
  time_saved_pct: number | null;
  /** Neither caught nor missed. */
  flaky: number;
  pre_existing: number;
}

export interface RecallReport extends Period {
  repo: string;
  days: number;
  causes: Record<MissCause, number>;
  /** Newest first. */
  misses: (ShadowMiss & { run_id: number; started_at: string; branch: string | null; variant: string })[];
  /** With `by`; each starts on a Monday, in UTC. */
  weeks: (Period & { week_of: string })[] | null;
}

export async function recallReport({ days, by, ...scope }: RecallRequest): Promise<RecallReport> {
  const { repo, found = [] } = await askHistory({ ...scope, windowDays: days }, (store, filter) =>
    store.shadowRuns(filter),
  );
  return { repo, days, ...summariseShadows(found, by) };
}

export function summariseShadows(
  found: readonly ShadowRun[],
  by?: 'week',
): Omit<RecallReport, 'repo' | 'days'> {
  const runs = lastAttempts(found);
  const misses = runs.toReversed().flatMap(({ run, result }) =>
    result.misses.map((miss) => ({
      ...miss,
      run_id: run.id,
      started_at: run.startedAt.toISOString(),
      branch: run.branch ?? null,
      variant: run.variant,
    })),
  );
  const byCause = groupBy(misses, ({ cause }) => cause);
  const weeks = groupBy(runs, ({ run }) => mondayOf(run.startedAt));
  return {
    ...periodOf(runs),
    causes: Object.fromEntries(
      MISS_CAUSES.map((cause) => [cause, byCause.get(cause)?.length ?? 0]),
    ) as RecallReport['causes'],
    misses,
    weeks: by ? [...weeks].map(([week_of, own]) => ({ week_of, ...periodOf(own) })) : null,
  };
}

/** A job that was run again would count its failures twice. */
function lastAttempts(runs: readonly ShadowRun[]): ShadowRun[] {
  const legOf = ({ run }: ShadowRun): string =>
    JSON.stringify([run.ciRunId ?? run.id, run.variant, run.shard]);
  const legs = groupBy(runs, legOf);
  return runs.filter((one) =>
    legs.get(legOf(one))?.every(({ run }) => (run.attempt ?? 1) <= (one.run.attempt ?? 1)),
  );
}

function periodOf(runs: readonly ShadowRun[]): Period {
  const ciRuns = [...groupBy(runs, ({ run }) => run.ciRunId ?? run.id).values()];
  const total = (key: 'test_time_s' | 'time_saved_s' | 'flaky' | 'pre_existing'): number =>
    Math.round(1000 * sumOf(runs, ({ result }) => result[key])) / 1000;
  return {
    ...recallOf(ciRuns),
    selective: recallOf(ciRuns.filter((legs) => legs.some(({ result }) => result.selective))),
    test_time_s: total('test_time_s'),
    time_saved_s: total('time_saved_s'),
    time_saved_pct: shareOf(total('time_saved_s'), total('test_time_s')),
    flaky: total('flaky'),
    pre_existing: total('pre_existing'),
  };
}

function recallOf(ciRuns: readonly ShadowRun[][]): Recall {
  const caught = sumOf(ciRuns.flat(), ({ result }) => result.caught);
  const missed = sumOf(ciRuns.flat(), ({ result }) => result.misses.length);
  return { runs: ciRuns.length, caught, missed, recall_pct: shareOf(caught, caught + missed) };
}

function shareOf(part: number, whole: number): number | null {
  return whole > 0 ? Math.floor((1000 * part) / whole) / 10 : null;
}

export function mondayOf(time: Date): string {
  return new Date(time.getTime() - ((time.getUTCDay() + 6) % 7) * DAY_MS).toISOString().slice(0, 10);
}
