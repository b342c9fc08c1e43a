// What a run selected and why, as far as it is kept with the run. It is stored as it is, and printed as JSON.

export interface SelectionOutline {
  mode: 'full' | 'selective';
  reason: string;
  /** Every test ran, and this is what would have. */
  is_shadow: boolean;
  selected_files: number;
  total_files: number;
  changed_files: string[];
  /** The time that the selected tests took, by the changed file and the kind of change behind it. */
  costs: { file: string | null; kind: string; time_s: number }[];
}

export interface RunSelection extends SelectionOutline {
  /** The riskiest of `test_count`. */
  tests: { test: string; reason: string }[];
  test_count: number;
}

/** Of each of those lists. */
export const MOST_KEPT_OF_A_SELECTION = 500;
