// A made-up pytest suite, and runs of it that differ as real ones do.
import { createRandom, shuffled } from '../../src/audit/chance.ts';
import { groupBy, unique } from '../../src/model/collections.ts';
import type { TestResult } from '../../src/model/result.ts';

import type { NewRun } from '../../src/store/store.ts';

const WORDS =
  'cart order price user token cache query parse render retry empty nested invalid default limit batch update delete missing unicode'.split(
    ' ',
  );
const TESTS_PER_FILE = 25;
/** Each run has lost this many tests of the one before, and gained as many. */
const CHURN = 2;
const MODULUS = 2 ** 31 - 1;
const [FAILING, SKIPPED] = [0.002, 0.008];

export const moduleOf = (test: number, tests: number): number => Math.floor((test % tests) / TESTS_PER_FILE);

/** Files come in a new order each time, times are log-normal around 10 ms, and one result in a hundred is no pass. */
export function resultsOf(run: number, tests: number): TestResult[] {
  // The audit's generator hashes for each number, which is too slow for 20 million results.
  let state = Math.ceil(createRandom(String(run))() * (MODULUS - 1));
  const random = (): number => {
    state = (state * 48_271) % MODULUS;
    return state / MODULUS;
  };
  const results = Array.from({ length: tests }, (_, at): TestResult => {
    const test = at + run * CHURN;
    const file = `tests/test_module_${moduleOf(test, tests)}.py`;
    const words = [1, 20, 400, 8000].map((step) => WORDS[Math.floor((test * 7919) / step) % WORDS.length]);
    const draw = random();
    const outcome = draw < FAILING ? 'failed' : draw < FAILING + SKIPPED ? 'skipped' : 'passed';
    const normal = Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
    return {
      id: `${file}::test_${words.join('_')}[${test}]`,
      file,
      outcome,
      durationMs: Math.round(100 * Math.exp(1.5 * normal)) / 10,
      message: {
        passed: undefined,
        skipped: 'needs a database',
        failed: `AssertionError: assert ${words[0]}() == ${run}`,
      }[outcome],
    };
  });
  return shuffled([...groupBy(results, ({ file }) => file).values()], random).flat();
}

/** As pytest writes it. */
export function junitOf(results: readonly TestResult[]): string {
  const cases = results.map(({ id, file = '', outcome, durationMs, message }) => {
    const inner =
      outcome === 'passed' ? '' : `<${outcome === 'failed' ? 'failure' : outcome} message="${message}"/>`;
    const classname = file.replace('.py', '').replace('/', '.');
    return `<testcase classname="${classname}" name="${id.split('::')[1]}" file="${file}" time="${(durationMs / 1000).toFixed(3)}">${inner}</testcase>`;
  });
  return `<testsuites><testsuite name="pytest">${cases.join('\n')}</testsuite></testsuites>`;
}

/** A whole run of the default branch. */
export function runOf(repo: string, run: number, tests: number, startedAt = new Date()): NewRun {
  const results = resultsOf(run, tests);
  return {
    repo,
    source: 'run',
    ciRunId: String(run),
    commit: `c${run}`,
    tree: `t${run}`,
    branch: 'main',
    trusted: true,
    complete: true,
    variant: '',
    startedAt,
    results,
    wholeFiles: unique(results.map(({ file = '' }) => file)),
    inquiry: {
      baseLine: Array.from({ length: Math.min(run, 500) }, (_, at) => `c${run - 1 - at}`),
      windowDays: 90,
      leads: new Map(),
    },
  };
}
