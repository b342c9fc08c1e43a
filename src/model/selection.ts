import type { Suite } from './suite.ts';

/** What a test was selected on, from the most direct to the least. Tests are ranked in this order. */
export const EVIDENCE = [
  'changed',
  'history',
  'import',
  'package',
  'file',
  'rule',
  'config',
  'doubt',
  'all',
] as const;

export type Evidence = (typeof EVIDENCE)[number];

export interface Cause {
  evidence: Evidence;
  /** A clause that follows the test's name: `uses total in shop/cart.py, which changed`. */
  reason: string;
  /** What lies between the change and the test, starting at the change. */
  chain: string[];
}

export interface SuiteSelection {
  suite: Suite;
  /** By test file. */
  selected: Map<string, Cause>;
  skipped: string[];
  /** Why the runner is started with no list of files, whatever `selected` holds. */
  whole?: string;
}

export interface Selection {
  mode: 'full' | 'selective';
  reason: string;
  suites: SuiteSelection[];
}

/** The files to hand to the runner: undefined for all that it finds. */
export function filesToRun({ selected, skipped, whole }: SuiteSelection): string[] | undefined {
  return whole !== undefined || (skipped.length === 0 && selected.size > 0)
    ? undefined
    : [...selected.keys()].sort();
}

export function needsRunning({ suite, selected, whole }: SuiteSelection): boolean {
  return selected.size > 0 || whole !== undefined || suite.unlistedTests !== undefined;
}
