// One start of thresher in the scratch copy, as the audit asks for it and as it is reported back.
import { groupBy, sumOf } from '../model/collections.ts';
import { isFailure, nameInId, type TestName, type TestResult } from '../model/result.ts';
import { type Cause, functionOf } from '../model/selection.ts';

export interface TrialRequest {
  /** All tests, those selected against a base, or those that are given. */
  tests: 'all' | { base: string } | { given: TestName[] };
  /** Stores results and traces, as `run` does. */
  records?: boolean;
  /** The run may end once this many tests have failed. */
  stopAfter?: number;
  limitMs?: number;
  /** Says which tests this much test time would leave out, and with `keepsToBudget` does not run them. */
  budgetMs?: number;
  keepsToBudget?: boolean;
  /** The selected tests run in the runners' own order. */
  keepsOrder?: boolean;
}

/** What holds for every trial of an audit. */
export interface TrialSetting {
  args: readonly string[];
  trace?: boolean;
  /** A shell command that selects in thresher's place. */
  selector?: string;
}

/** By a test's ID, or by a file for all of its tests. */
export type ByTest<Value> = Record<string, Value>;

export interface Trial {
  /** A runner that fails with no failing test is a failure under its own name. */
  results: Omit<TestResult, 'message'>[];
  selected: ByTest<Omit<Cause, 'chain'>>;
  /** With the reason for each. */
  skipped: ByTest<string>;
  /** The selected files, in the order in which they start. */
  order: string[];
  /** Files that share a process ran in another order than their own, which alone can fail a test. */
  isReordered: boolean;
  overBudget: ByTest<true>;
  timedOut: boolean;
}

export interface TimedTrial extends Trial {
  /** From the start of the process to its end. */
  ms: number;
  /** The end of what the runners printed. */
  output: string;
}

export function entryFor<Value>(entries: ByTest<Value>, { id, file = id }: TestName): Value | undefined {
  const keys = [id, `${file}::${functionOf(nameInId(id, file))}`, file];
  const key = keys.find((one) => Object.hasOwn(entries, one));
  return key === undefined ? undefined : entries[key];
}

export function failuresIn({ results }: Trial): Trial['results'] {
  return results.filter(({ outcome }) => isFailure(outcome));
}

export function timeOf(results: readonly Pick<TestResult, 'durationMs'>[]): number {
  return sumOf(results, ({ durationMs }) => durationMs);
}

/**
 * The test time until the first of these failures ends, with the selected tests run one after another. Times are the
 * baseline's, so that a busy moment does not count. A failure of no test, such as a build's, comes before them all.
 */
export function timeToFirst(
  failures: readonly TestName[],
  { order, skipped }: Trial,
  baseline: Trial['results'],
): number {
  const failing = new Set(failures.map(({ id }) => id));
  const byFile = groupBy(
    baseline.filter((test) => !entryFor(skipped, test)),
    ({ file }) => file,
  );
  if (failures.some(({ file }) => !byFile.has(file))) return 0;
  let ms = 0;
  for (const file of order) {
    if (failing.has(file)) return ms;
    for (const { id, durationMs } of byFile.get(file) ?? []) {
      ms += durationMs;
      if (failing.has(id)) return ms;
    }
    // Its ID is not one that the baseline had.
    if (failures.some((failure) => failure.file === file)) return ms;
  }
  return ms;
}

/** To one decimal; null where there is no whole. */
export function percent(part: number, whole: number): number | null {
  return whole > 0 ? Math.round((1000 * part) / whole) / 10 : null;
}
