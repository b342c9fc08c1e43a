// What a run of every test shows of the selection that it stood in for.
import type { Verdict } from './triage.ts';

export const MISS_CAUSES = [
  'budget',
  'new_test',
  'flaky_history',
  'config_gap',
  'no_link',
  'unknown',
] as const;

export type MissCause = (typeof MISS_CAUSES)[number];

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
