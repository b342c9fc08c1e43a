import { groupBy, sumOf } from '../../model/collections.ts';

export interface Scored {
  score: number;
  isPositive: boolean;
}

export interface Metrics {
  /** The chance that a positive scores above a negative. Guessing gives 0.5. */
  auc: number;
  /** Of the fifth with the highest scores: the share that is positive, and its share of all positives. */
  precision: number;
  recall: number;
  f1: number;
}

const TOP_SHARE = 0.2;

/** Null unless there are both kinds. Ties count by chance, so their order cannot flatter a score. */
export function metricsOf(scored: readonly Scored[]): Metrics | null {
  const countPositive = (some: readonly Scored[]): number =>
    sumOf(some, ({ isPositive }) => Number(isPositive));
  const positives = countPositive(scored);
  if (positives === 0 || positives === scored.length) return null;
  const top = scored.length * TOP_SHARE;
  let [wins, found, above, positivesAbove] = [0, 0, 0, 0];
  for (const [, tied] of [...groupBy(scored, ({ score }) => score)].sort(([one], [other]) => other - one)) {
    const own = countPositive(tied);
    wins += (tied.length - own) * (positivesAbove + own / 2);
    found += own * Math.min(Math.max((top - above) / tied.length, 0), 1);
    above += tied.length;
    positivesAbove += own;
  }
  return {
    auc: rounded(wins / (positives * (scored.length - positives))),
    precision: rounded(found / top),
    recall: rounded(found / positives),
    f1: rounded((2 * found) / (top + positives)),
  };
}

export function rounded(share: number): number {
  return Math.round(share * 10_000) / 10_000;
}
