// Which changes force the most test time, and which most often break a test.
import { groupBy, sumOf } from '../../model/collections.ts';
import type { SelectionOutline } from '../../model/run-selection.ts';
import { isTestSide } from '../../model/test-side.ts';
import { type RunFilter, SEARCHED_RUNS } from '../../store/store.ts';
import type { TeamDatabase } from '../../store/team/index.ts';
import { judge } from '../../triage/judge.ts';

export interface HotSpots {
  /** Those that kept their selection. */
  runs: number;
  time_s: number;
  files: { file: string; time_s: number; runs: number }[];
  kinds: { kind: string; time_s: number; runs: number }[];
  /** How many tested changes had the file, and how many of those had a new regression. */
  riskiest: { file: string; changes: number; regressions: number; last_run_id: number }[];
}

/** Added to each file's changes, so that one bad change does not outrank ten of twenty. */
const PRIOR_CHANGES = 3;

export async function hotSpotsOf(
  database: TeamDatabase,
  filter: RunFilter,
  limit: number,
): Promise<HotSpots> {
  const { store } = database;
  const recent = await store.recentRuns(filter, SEARCHED_RUNS);
  const outlines = await database.selectionOutlines(
    filter.repo,
    recent.map(({ id }) => id),
  );
  const runs = recent.filter(({ id }) => outlines.has(id));
  const costs = [...outlines].flatMap(([run, outline]) => outline.costs.map((cost) => ({ ...cost, run })));
  const costliest = (
    keyOf: (cost: SelectionOutline['costs'][number]) => string | null,
  ): [string, { time_s: number; runs: number }][] =>
    [...groupBy(costs, keyOf)]
      .flatMap(([key, own]): [string, { time_s: number; runs: number }][] =>
        key === null ? [] : [[key, { time_s: total(own), runs: new Set(own.map(({ run }) => run)).size }]],
      )
      .sort(([, one], [, other]) => other.time_s - one.time_s)
      .slice(0, limit);

  const failures = await store.failures(filter.repo, runs);
  const hasRegression = (id: number): boolean =>
    (failures.get(id) ?? []).some(({ dossier }) => judge(dossier).verdict === 'new_regression');
  // The legs of a matrix, and the runs that are repeated, test one change.
  const touches = [...groupBy(runs, ({ code, id }) => code ?? id).values()].flatMap((alike) => {
    const broken = alike.find(({ id }) => hasRegression(id))?.id;
    const files = new Set(alike.flatMap(({ id }) => outlines.get(id)?.changed_files ?? []));
    return [...files].flatMap((file) => (isTestSide(file) ? [] : { file, broken }));
  });
  const riskiest = [...groupBy(touches, ({ file }) => file)].flatMap(([file, own]) => {
    const broken = own.flatMap((touch) => touch.broken ?? []);
    return broken[0] === undefined
      ? []
      : { file, changes: own.length, regressions: broken.length, last_run_id: broken[0] };
  });
  const riskOf = ({ regressions, changes }: HotSpots['riskiest'][number]): number =>
    regressions / (changes + PRIOR_CHANGES);
  return {
    runs: runs.length,
    time_s: total(costs),
    files: costliest(({ file }) => file).map(([file, sums]) => ({ file, ...sums })),
    kinds: costliest(({ kind }) => kind).map(([kind, sums]) => ({ kind, ...sums })),
    riskiest: riskiest.sort((one, other) => riskOf(other) - riskOf(one)).slice(0, limit),
  };
}

function total(costs: readonly { time_s: number }[]): number {
  return Math.round(1000 * sumOf(costs, ({ time_s }) => time_s)) / 1000;
}
