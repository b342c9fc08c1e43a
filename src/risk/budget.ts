import { sumOf } from '../model/collections.ts';
import { testId } from '../model/result.ts';
import type { Selection } from '../model/selection.ts';
import { keepLots, type Lot, lotsOf } from './lots.ts';
import { type Ranking, rank } from './rank.ts';

export interface Budgeted {
  within: Selection;
  /** Exactly what `within` leaves out. */
  rest: Selection;
  leftOut: Lot[];
}

export function applyBudget(selection: Selection, ranking: Ranking, budgetMs: number): Budgeted {
  const lots = lotsOf(selection, rank(selection, ranking), ({ file, name = '' }) => testId(file, name));
  let kept = fitting(lots, budgetMs);
  if (ranking.order === 'risk') {
    // Many quick and unlikely tests can crowd out a slow one that is almost sure to fail.
    const likeliest = fitting(
      lots.toSorted((one, other) => other.risk - one.risk),
      budgetMs,
    );
    if (sumOf(likeliest, ({ risk }) => risk) > sumOf(kept, ({ risk }) => risk)) kept = likeliest;
  }
  const leftOut = lots.filter((lot) => !kept.has(lot));
  return {
    within: keepLots(selection, [...kept], 'it does not fit in the budget', () => true),
    rest: restOf(selection, leftOut),
    leftOut,
  };
}

/** It also takes the tests that no trace has named. */
export function restOf(selection: Selection, leftOut: readonly Lot[]): Selection {
  const rest = keepLots(selection, leftOut, 'it is no part of what the budget left out', () => false);
  const suites = rest.suites.map((suite) => {
    const isOpen = (file: string): boolean | undefined => suite.named?.get(file)?.[0]?.isOutdated;
    return {
      ...suite,
      parts: new Map([...suite.parts].map(([file, part]) => [file, { ...part, isOpen: isOpen(file) }])),
    };
  });
  return { ...rest, suites };
}

/** One that does not fit is passed over, and a shorter one after it may still go in. */
function fitting(lots: readonly Lot[], budgetMs: number): Set<Lot> {
  const kept = new Set<Lot>();
  let leftMs = budgetMs;
  for (const lot of lots) {
    if (lot.ms > leftMs) continue;
    kept.add(lot);
    leftMs -= lot.ms;
  }
  return kept;
}
