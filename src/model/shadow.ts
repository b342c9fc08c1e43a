// What a run of every test shows of the selection that it stood in for.
import type { Verdict } from './triage.ts';
import { counted, duration, grouped } from './wording.ts';

export const MISS_CAUSES = [
  'budget',
  'new_test',
  'flaky_history',
  'config_gap',
  'no_link',
  'unknown',
] as const;

export type MissCause = (typeof MISS_CAUSES)[number];

export const MISS_REASONS: Record<MissCause, string> = {
  budget: 'it was selected, and the budget left it out',
  new_test: 'no runner listed it when the tests were selected',
  flaky_history: 'it has flaked before, so this may be chance',
  config_gap: 'nothing ties it to the changed files that are not code',
  no_link: 'no import or trace leads to it from the changed code',
  unknown: 'it cannot be told why',
};

export interface ShadowMiss {
  test: string;
  cause: MissCause;
  verdict: Verdict;
  /** For `.thresher.toml`, where a rule would have selected it. */
  rule: string | null;
}

/** Stored as it is, and printed as JSON. */
export interface ShadowResult {
  /** The selection would have left out some test. Otherwise it could miss nothing. */
  selective: boolean;
  tests: number;
  selected: number;
  /** Measured in this run. */
  test_time_s: number;
  time_saved_s: number;
  caught: number;
  misses: ShadowMiss[];
  /** Failures that are not the change's, and so neither caught nor missed. */
  flaky: number;
  pre_existing: number;
}

export function describeShadow({ selected, tests, time_saved_s, caught, misses }: ShadowResult): string {
  const failures = caught + misses.length;
  const recall = failures > 0 ? `, and caught ${grouped(caught)} of ${counted(failures, 'failure')}` : '';
  return `the selection would have run ${grouped(selected)} of ${counted(tests, 'test')}, saved ${duration(time_saved_s * 1000)}${recall}`;
}
