// What recorded runs show of changes, and how the stored predictions have fared.
import { sumOf } from '../../model/collections.ts';
import { metricsOf, rounded } from '../../risk/trees/metrics.ts';
import type { RunSummary } from '../../store/store.ts';
import { judge } from '../../triage/judge.ts';
import { askStore, type State } from '../workspace.ts';
import { keyOf, type Model, type Prediction } from './records.ts';

export interface JudgedRun extends RunSummary {
  hasRegression: boolean;
}

export interface Scorecard {
  stored: number;
  /** Those whose outcome is known, and those of them that went wrong. */
  settled: number;
  went_wrong: number;
  auc: number | null;
  lines_added_auc: number | null;
  /** The mean squared error of the chances. */
  brier: number | null;
}

const MOST_RUNS = 1000;

/** Those that show a regression, or that there is none. A flake, an old failure or a doubt shows neither. */
export async function conclusiveRuns(state: State, repo: string): Promise<JudgedRun[]> {
  const runs = await askStore(state, async (store) => {
    const recent = (await store.recentRuns({ repo }, MOST_RUNS)).filter(({ source }) => source !== 'detect');
    const failures = await store.failures(
      repo,
      recent.filter(({ counts }) => counts.failed > 0),
    );
    return recent.flatMap((run) => {
      const verdicts = failures.get(run.id)?.map(({ dossier }) => judge(dossier).verdict) ?? [];
      const hasRegression = verdicts.includes('new_regression');
      const isClean =
        !verdicts.includes('unknown') && !run.problems?.length && typeof run.budget !== 'object';
      return hasRegression || isClean ? { ...run, hasRegression } : [];
    });
  });
  return runs ?? [];
}

/** By the code that they ran on. One run with a regression outweighs those without. */
export function outcomesByCode(runs: readonly JudgedRun[]): Map<string | undefined, JudgedRun> {
  const sorted = runs.toSorted((one, other) => Number(one.hasRegression) - Number(other.hasRegression));
  return new Map(sorted.flatMap((run) => (run.code ? [[run.code, run]] : [])));
}

export function scorecardOf(
  predictions: readonly Prediction[],
  runs: readonly JudgedRun[],
  fixed: Model['fixed'],
): Scorecard {
  const byCode = outcomesByCode(runs);
  const settled = predictions.flatMap((prediction) => {
    const outcomes = [byCode.get(prediction.code)?.hasRegression, fixed[keyOf(prediction)]];
    return outcomes.some((known) => known !== undefined)
      ? { ...prediction, isPositive: outcomes.includes(true) }
      : [];
  });
  const aucOf = (scoreOf: (prediction: Prediction) => number): number | null =>
    metricsOf(settled.map((one) => ({ score: scoreOf(one), isPositive: one.isPositive })))?.auc ?? null;
  const error = sumOf(settled, ({ chance, isPositive }) => (chance - Number(isPositive)) ** 2);
  return {
    stored: predictions.length,
    settled: settled.length,
    went_wrong: settled.filter(({ isPositive }) => isPositive).length,
    auc: aucOf(({ chance }) => chance),
    lines_added_auc: aucOf(({ features }) => features.lines_added ?? 0),
    brier: settled.length > 0 ? rounded(error / settled.length) : null,
  };
}
