// How directly a change reaches a test.
import { groupBy } from '../model/collections.ts';
import { baseName, parentOf } from '../model/paths.ts';
import type { Cause, Evidence, Way } from '../model/selection.ts';

interface Covering {
  cause: Cause;
  cases?: number;
}

const BY_EVIDENCE: Record<Evidence, number> = {
  changed: 16,
  history: 4,
  trace: 2,
  coverage: 2,
  import: 4,
  rule: 4,
  package: 2,
  file: 2,
  config: 1,
  doubt: 1,
  all: 1,
};
const BY_WAY: Partial<Record<Way, number>> = { body: 8, name: 6, data: 6 };

export const NAMESAKE_WEIGHT = 4;

const TEST_MARKS = /^tests?_|^Test(?=[A-Z])|[._-](?:test|spec)s?$|(?<=[a-z\d])(?:Tests?|Spec|IT)$/;
const NAMED_BY_FOLDER = /^(?:index|main|__init__)$/;

/** How many times likelier a failure is than in a test that runs for no reason of its own. */
export function linkWeight({ evidence, way, chain }: Cause): number {
  if (evidence === 'import') return Math.max(BY_EVIDENCE.import / Math.max(chain.length - 1, 1), 1);
  return (way && BY_WAY[way]) ?? BY_EVIDENCE[evidence];
}

/**
 * Among functions: those that are reached in the same way tend to fail together, so each of a crowd tells less than one
 * that alone sees a part of the change. One with many cases tells more.
 */
export function weighCoverage(units: readonly Covering[]): (unit: Covering) => number {
  const functions = units.filter(({ cases, cause }) => cases !== undefined && cause.evidence === 'trace');
  const crowds = groupBy(functions, ({ cause }) => cause.reason);
  const usualCrowd = functions.length / crowds.size;
  return ({ cases, cause }) => {
    const crowd = crowds.get(cause.reason);
    return cases && crowd ? Math.sqrt((cases * usualCrowd) / crowd.length) : 1;
  };
}

export function directnessOf(cause: Cause): 'edited' | 'direct' | 'indirect' | 'none' {
  if (cause.evidence === 'changed') return 'edited';
  if (['history', 'doubt', 'all'].includes(cause.evidence)) return 'none';
  return linkWeight(cause) >= BY_EVIDENCE.import ? 'direct' : 'indirect';
}

/** What a file is about: `cart` for cart.py, test_cart.py, CartTest.java and cart/index.test.ts. */
export function subjectOf(path: string): string {
  const stem = baseName(path)
    .replace(/\.[^.]*$/, '')
    .replace(TEST_MARKS, '');
  return (NAMED_BY_FOLDER.test(stem) ? baseName(parentOf(path)) : stem).toLowerCase().replace(/[_-]/g, '');
}
