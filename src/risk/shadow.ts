// Holds the results of a run of every test against the selection that it stood in for.
import type { FileChange } from '../model/change.ts';
import { sumOf } from '../model/collections.ts';
import { dependsRule } from '../model/config.ts';
import { hashOf } from '../model/hash.ts';
import { isFailure, type TestResult } from '../model/result.ts';
import {
  choiceFor,
  filesToRun,
  needsRunning,
  type Selection,
  type SuiteSelection,
} from '../model/selection.ts';
import type { MissCause, ShadowMiss, ShadowResult } from '../model/shadow.ts';
import type { Past } from '../model/track-record.ts';
import type { Verdict } from '../model/triage.ts';
import { toSeconds } from '../model/wording.ts';
import { isIndivisible } from './lots.ts';

export interface Shadow {
  selected: Selection;
  /** What a budget leaves of `selected`. */
  budgeted: Selection;
  changes: readonly Pick<FileChange, 'path' | 'code' | 'role'>[];
  past: Past;
}

/** A rule that names more files than this would select on nearly any change. */
const MOST_FILES_IN_A_RULE = 10;

export function isSampled(runId: string, percent: number): boolean {
  return hashOf(runId) / 2 ** 32 < percent / 100;
}

export function compareShadow(
  shadow: Shadow,
  results: readonly TestResult[],
  verdicts: ReadonlyMap<string, Verdict>,
): ShadowResult {
  // A result with no file may have been selected. It saves no time, and its failure is not known to be caught.
  const spared = new Set(
    results.filter(
      (test) => (test.file !== undefined || isFailure(test.outcome)) && !wouldRun(shadow.budgeted, test),
    ),
  );
  const failures = results.filter(({ outcome }) => isFailure(outcome));
  const judged = (verdict: Verdict): TestResult[] =>
    failures.filter(({ id }) => verdicts.get(id) === verdict);
  const [flaky, preExisting] = [judged('flaky'), judged('pre_existing')];
  const excused = new Set([...flaky, ...preExisting]);
  const real = failures.filter((failure) => !excused.has(failure));
  const misses = real
    .filter((failure) => spared.has(failure))
    .map((miss) => ({
      test: miss.id,
      verdict: verdicts.get(miss.id) ?? 'unknown',
      ...explainMiss(shadow, miss),
    }));
  const secondsOf = (tests: Iterable<TestResult>): number =>
    toSeconds(sumOf(tests, ({ durationMs }) => durationMs));
  return {
    selective: spared.size > 0,
    tests: results.length,
    selected: results.length - spared.size,
    test_time_s: secondsOf(results),
    time_saved_s: secondsOf(spared),
    caught: real.length - misses.length,
    misses,
    flaky: flaky.length,
    pre_existing: preExisting.length,
  };
}

/** A test that no suite lists would have run only with a suite that is started without a list. */
function wouldRun(selection: Selection, test: TestResult): boolean {
  const choice = choiceFor(selection, test);
  if (choice !== undefined) return typeof choice !== 'string';
  const isUnlisted = (part: SuiteSelection): boolean =>
    filesToRun(part) === undefined ||
    isIndivisible(part.suite) ||
    part.builds?.includes(test.file ?? '') === true;
  return selection.suites.some((part) => needsRunning(part) && isUnlisted(part));
}

function explainMiss(
  { selected, changes, past }: Shadow,
  test: TestResult,
): Pick<ShadowMiss, 'cause' | 'rule'> {
  const { id, file } = test;
  const because = (cause: MissCause, on: Shadow['changes'] = []): Pick<ShadowMiss, 'cause' | 'rule'> => {
    const paths = on.map(({ path }) => path);
    const helps = file !== undefined && paths.length > 0 && paths.length <= MOST_FILES_IN_A_RULE;
    return { cause, rule: helps ? dependsRule([file], paths) : null };
  };
  if (wouldRun(selected, test)) return because('budget');
  if (file === undefined) return because('unknown');
  if (choiceFor(selected, test) === undefined) return because('new_test');
  if (past.flakes.has(id)) return because('flaky_history');
  const real = changes.filter(({ role }) => role !== 'generated');
  const [code, others] = [real.filter(({ code }) => code), real.filter(({ code }) => !code)];
  // Beside a change to code, an edited README is the less likely culprit.
  const settings = code.length > 0 ? others.filter(({ role }) => role !== 'prose') : others;
  if (settings.length > 0) return because('config_gap', settings);
  return code.length > 0 ? because('no_link', code) : because('unknown');
}
