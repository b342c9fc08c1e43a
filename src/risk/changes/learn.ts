// Fits the model, and judges it on changes that came after all that it learnt from.
import { counted } from '../../model/wording.ts';
import { chanceOf, type Example, type Forest, fitForest } from '../trees/boost.ts';
import { type Metrics, metricsOf } from '../trees/metrics.ts';
import { FEATURE_NAMES } from './features.ts';

/** One file of one change. */
export interface Sample {
  source: 'git_history' | 'recorded_runs';
  at: number;
  features: number[];
  /** When a fix touched its lines, or a test broke on it. */
  wentWrongAt?: number;
}

export interface Evaluation {
  /** The held-out period. */
  from: string;
  samples: number;
  positives: number;
  /** Null where it has no positives, or no others. */
  model: Metrics | null;
  lines_added: Metrics | null;
}

const HELD_OUT_SHARE = 0.25;
const ENOUGH_POSITIVES = 30;
const LINES_ADDED = FEATURE_NAMES.indexOf('lines_added');

/** @param samples oldest first */
export function learn(samples: readonly Sample[]): {
  forest: Forest;
  evaluation: Evaluation;
  caveat: string | null;
} {
  const asOf =
    (time: number) =>
    ({ features, wentWrongAt }: Sample): Example => ({
      features,
      isPositive: wentWrongAt !== undefined && wentWrongAt < time,
    });
  const now = Number.POSITIVE_INFINITY;
  const split = samples[Math.floor(samples.length * (1 - HELD_OUT_SHARE))]?.at ?? 0;
  // What went wrong only later was not known when the period began.
  const earlier = fitForest(samples.filter(({ at }) => at < split).map(asOf(split)));
  const later = samples.filter(({ at }) => at >= split).map(asOf(now));
  const judge = (scoreOf: (features: readonly number[]) => number): Metrics | null =>
    metricsOf(later.map(({ features, isPositive }) => ({ score: scoreOf(features), isPositive })));
  const evaluation = {
    from: new Date(split).toISOString(),
    samples: later.length,
    positives: later.filter(({ isPositive }) => isPositive).length,
    model: judge((features) => chanceOf(earlier, features)),
    lines_added: judge((features) => features[LINES_ADDED] as number),
  };
  return { forest: fitForest(samples.map(asOf(now))), evaluation, caveat: caveatOn(evaluation) };
}

function caveatOn({ positives, model, lines_added: baseline }: Evaluation): string | null {
  if (!model || !baseline || positives < ENOUGH_POSITIVES)
    return `The data is thin: ${counted(positives, 'change')} of the held-out period went wrong, and it takes ${ENOUGH_POSITIVES} to judge the model. Treat its scores as guesses.`;
  if (baseline.auc < model.auc) return null;
  return `Lines added alone ranked the held-out changes as well or better (AUC ${baseline.auc} against ${model.auc}), so the model adds nothing here yet.`;
}
