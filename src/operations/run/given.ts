// Runs tests that are named by their results, untraced and unstored: the experiments of triage and `flaky detect`.
import { numberRepeats, type TestName, type TestResult } from '../../model/result.ts';
import type { Cause, SuiteSelection } from '../../model/selection.ts';
import { activeAmong, type Suite, testsOf } from '../../model/suite.ts';
import type { Survey } from '../survey.ts';
import { runSuite } from './suite.ts';

export interface GivenRun {
  results: TestResult[];
  /** Why some of the tests may not have run. */
  shortfalls: string[];
}

const GIVEN: Cause = { evidence: 'rule', reason: 'is run again', chain: [] };

/** A runner that cannot be told single tests runs their files. A test with no file may be any suite's. */
export async function runGiven(
  survey: Survey,
  tests: readonly TestName[] | 'all',
  argsFor: (suite: Suite) => readonly string[],
): Promise<GivenRun> {
  const given: GivenRun = { results: [], shortfalls: [] };
  const suites = activeAmong(survey.suites);
  const listed = new Set(suites.flatMap(testsOf));
  const named = tests === 'all' ? [] : tests;
  const isAnyUnplaced = tests === 'all' || named.some(({ file }) => file === undefined);
  const isAnyUnlisted = named.some(({ file = '' }) => !listed.has(file));
  for (const suite of suites) {
    const files = new Set(testsOf(suite));
    const own = named.filter(({ file = '' }) => files.has(file));
    const isWhole = isAnyUnplaced || (isAnyUnlisted && (suite.doubt ?? suite.unlistedTests) !== undefined);
    if (own.length === 0 && !isWhole) continue;
    const asked = isWhole ? files : new Set(own.map(({ file = '' }) => file));
    const part: SuiteSelection = {
      suite,
      selected: new Map([...asked].map((file) => [file, GIVEN])),
      skipped: new Map([...files].flatMap((file) => (asked.has(file) ? [] : [[file, '']]))),
      parts: new Map(),
      worth: new Map(),
      whole: isWhole ? GIVEN.reason : undefined,
    };
    const context = {
      survey,
      origin: { trusted: false },
      request: { trace: false, args: argsFor(suite) },
      notes: [],
    };
    const { results, shortfalls } = await runSuite(context, part, isWhole ? undefined : own);
    given.results = given.results.concat(results);
    given.shortfalls.push(...shortfalls);
  }
  return { ...given, results: numberRepeats(given.results) };
}
