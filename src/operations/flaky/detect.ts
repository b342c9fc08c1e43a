// Runs the same tests again and again, to find those whose outcome is chance, or hangs on their order.
import { randomInt } from 'node:crypto';
import { pathMatcher, readCheckout } from '../../checkout/checkout.ts';
import { unique } from '../../model/collections.ts';
import { messageOf, ThresherError } from '../../model/errors.ts';
import { countOutcomes, type TestName, type TestResult } from '../../model/result.ts';
import { activeAmong, type Suite, suiteLabel, testsOf } from '../../model/suite.ts';
import { isMassFailure } from '../../model/triage.ts';
import { counted, listed } from '../../model/wording.ts';
import { runnerOf } from '../../runners/index.ts';
import type { Detection, NewRun } from '../../store/store.ts';
import { type Flakiness, flakinessOf, isSteady, type Repeated, tally } from '../../triage/repeats.ts';
import { ciRunOf } from '../ci-run.ts';
import { keepRun } from '../record/keep-run.ts';
import { readOrigin } from '../record/origin.ts';
import { type GivenRun, runGiven } from '../run/given.ts';
import { codeId, environmentId } from '../run-setting.ts';
import { type Survey, type SurveyRequest, takeSurvey } from '../survey.ts';
import type { TriageOptions } from '../triage/options.ts';
import { type Workspace, withStore } from '../workspace.ts';
import { enforcePolicy, policyFor } from './policy.ts';

export interface DetectRequest extends SurveyRequest, Pick<TriageOptions, 'log' | 'windowDays'> {
  runs: number;
  shuffle?: boolean;
  /** Of the first shuffled run; each later one adds 1. */
  seed?: number;
  /** Files, folders or globs. Without any, every test. */
  file?: readonly string[];
}

export interface DetectReport {
  repo: string;
  runs_requested: number;
  /** Of those in the fixed order. */
  runs_completed: number;
  total_tests_observed: number;
  flaky_test_count: number;
  flaky_tests: ({ node_id: string } & Flakiness)[];
  /** They end one way in the fixed order, and the other way both times in the order of `seed`. */
  order_dependent_tests: { node_id: string; seed: number; usual_outcome: 'passed' | 'failed' }[];
  /** They never passed. */
  failing_tests: string[];
  /** The runs that did not get to the end, or in which most tests failed. */
  run_failures: { run: number; seed: number | null; message: string }[];
  run_ids: number[];
  warnings: string[];
}

/** One test's evidence. With a seed it hangs on the order. */
type Finding = Repeated & { seed?: number };

interface Series {
  survey: Survey;
  request: DetectRequest;
  tests: readonly TestName[] | 'all';
  failures: DetectReport['run_failures'];
  warnings: string[];
}

const HIGHEST_SEED = 100_000_000;

export async function detectFlaky(request: DetectRequest, workspace: Workspace): Promise<DetectReport> {
  const survey = await takeSurvey(request, workspace);
  const { warnings, ...origin } = await readOrigin(survey.repository, survey.checkout, {});
  const series: Series = { survey, request, tests: testsNamed(survey, request.file), failures: [], warnings };
  const { variant = '' } = request;
  const repo = await survey.repoName();
  const setting = {
    ...origin,
    ...ciRunOf({}),
    repo,
    variant,
    code: codeId(survey.checkout),
    environment: await environmentId(survey, request),
  };

  const savedRuns: { id: number; trusted: boolean }[] = [];
  const rounds = await repeatInOrder(series, async (startedAt, results) => {
    const reportDigest = `${startedAt.toISOString()} ${process.pid}`;
    const run: NewRun = {
      ...setting,
      source: 'detect',
      complete: false,
      wholeFiles: [],
      startedAt,
      results,
      reportDigest,
    };
    await withStore(survey.repository, (store) => keepRun(store, run, warnings)).then(
      (saved) => void savedRuns.push(saved),
      (error: unknown) => warnings.push(`The results were not stored. ${messageOf(error)}`),
    );
  });
  const completed = request.runs - series.failures.length;
  const fixed = tally(rounds);
  const shuffled = request.shuffle ? await repeatShuffled(series, fixed.filter(isSteady)) : [];
  const found: Finding[] = [...fixed.filter((test) => !isSteady(test)), ...shuffled];

  const detectedAt = new Date();
  const detections = found.map(({ id, outcomes, seed }): Detection => {
    return {
      testId: id,
      variant,
      detectedAt,
      kind: seed === undefined ? 'flaky' : 'order_dependent',
      outcomes,
      seed,
    };
  });
  await withStore(survey.repository, async (store) => {
    // Without shuffling, a steady test may still hang on its order.
    const known = request.shuffle ? [] : await store.detections({ repo, variant });
    const kept = new Set(known.flatMap(({ testId, kind }) => (kind === 'order_dependent' ? testId : [])));
    const tested = fixed.flatMap((test) => (kept.has(test.id) && isSteady(test) ? [] : test.id));
    await store.saveDetections(repo, variant, tested, detections);
    if (savedRuns.some(({ trusted }) => trusted))
      await enforcePolicy(
        store,
        repo,
        await policyFor(survey.repository, repo, survey.head.config.flaky),
        request,
      );
  }).catch((error: unknown) => warnings.push(`The rates were not stored. ${messageOf(error)}`));

  const flaky = found.flatMap(({ id, outcomes, seed }) =>
    seed === undefined ? { node_id: id, ...flakinessOf(outcomes) } : [],
  );
  const unsteady = new Set(found.map(({ id }) => id));
  return {
    repo,
    runs_requested: request.runs,
    runs_completed: completed,
    total_tests_observed: fixed.length,
    flaky_test_count: flaky.length,
    flaky_tests: flaky.sort((one, other) => other.flakiness_rate - one.flakiness_rate),
    order_dependent_tests: found.flatMap(({ id, seed, outcomes: [usual = 'passed'] }) =>
      seed === undefined ? [] : { node_id: id, seed, usual_outcome: usual },
    ),
    failing_tests: fixed.flatMap(({ id, outcomes }) =>
      unsteady.has(id) || outcomes.includes('passed') ? [] : id,
    ),
    run_failures: series.failures,
    run_ids: savedRuns.map(({ id }) => id),
    warnings: unique(warnings),
  };
}

function testsNamed({ suites, repository, cwd }: Survey, patterns: readonly string[] = []): Series['tests'] {
  const usable = activeAmong(suites).filter(({ unavailable }) => !unavailable);
  if (usable.length === 0)
    throw new ThresherError('no_runner', 'No test runner can be started here. `thresher doctor` says why.');
  if (patterns.length === 0) return 'all';
  const files = patterns.flatMap((pattern) => {
    const own = usable.flatMap(testsOf).filter(pathMatcher(repository.root, cwd, pattern));
    if (own.length > 0) return own;
    throw new ThresherError('usage', `--file "${pattern}" is no test file, and holds none.`);
  });
  return unique(files).map((file) => ({ id: file, file }));
}

async function repeatInOrder(
  series: Series,
  keep: (startedAt: Date, results: TestResult[]) => Promise<void>,
): Promise<TestResult[][]> {
  const { runs, log } = series.request;
  const rounds: TestResult[][] = [];
  let order: TestName[] | undefined;
  for (let run = 1; run <= runs; run++) {
    log?.(`Run ${run} of ${runs}.`);
    const startedAt = new Date();
    const { results, shortfalls } = await runRound(
      series,
      order ?? series.tests,
      (suite) => runnerOf(suite).fixedOrder,
    );
    if (results.length > 0) await keep(startedAt, results);
    const isMass = isMassFailure(countOutcomes(results));
    const message = isMass ? 'Most tests failed, which is never flaky.' : shortfalls.join(' ');
    if (message) series.failures.push({ run, seed: null, message });
    // A plugin may shuffle, so the first whole run sets the order.
    else order ??= results.map(({ id, file }) => ({ id, file }));
    if (!isMass) rounds.push(results);
  }
  return rounds;
}

/** An order that changes an outcome is tried once more: chance would not do the same again. */
async function repeatShuffled(series: Series, steady: readonly Repeated[]): Promise<Finding[]> {
  const { runs, seed: first = randomInt(HIGHEST_SEED), log } = series.request;
  const unable = activeAmong(series.survey.suites).filter((suite) => !runnerOf(suite).shuffling);
  if (unable.length > 0)
    series.warnings.push(`The tests of ${listed(unable.map(suiteLabel))} cannot be shuffled.`);
  const open = new Map(steady.map(({ id, outcomes }) => [id, [...outcomes]]));
  const found: Finding[] = [];
  for (let run = 1; run <= runs && open.size > 0; run++) {
    const seed = first + run - 1;
    const shuffle = async (): Promise<Map<string, Repeated['outcomes']>> => {
      const { results, shortfalls } = await runRound(series, series.tests, (suite) =>
        runnerOf(suite).shuffling?.(seed),
      );
      if (shortfalls.length > 0) series.failures.push({ run, seed, message: shortfalls.join(' ') });
      return new Map(tally([results]).map(({ id, outcomes }) => [id, outcomes]));
    };
    log?.(`Shuffled run ${run} of ${runs}, with seed ${seed}.`);
    for (const [id, outcomes] of await shuffle()) open.get(id)?.push(...outcomes);
    const odd = [...open].filter(([, outcomes]) => !isSteady({ outcomes }));
    if (odd.length === 0) continue;
    log?.(`${counted(odd.length, 'test')} ended otherwise, so that order is run again.`);
    const again = await shuffle();
    for (const [id, outcomes] of odd) {
      const repeated = again.get(id) ?? [];
      const isDependent = repeated.length > 0 && !repeated.some((outcome) => outcome === outcomes[0]);
      found.push({ id, outcomes: [...outcomes, ...repeated], ...(isDependent && { seed }) });
      open.delete(id);
    }
  }
  return found;
}

async function runRound(
  { survey, request: { args = [] } }: Series,
  tests: Series['tests'],
  ordering: (suite: Suite) => readonly string[] | undefined,
): Promise<GivenRun> {
  const round = await runGiven(survey, tests, (suite) => [...(ordering(suite) ?? []), ...args]);
  if (codeId(await readCheckout(survey.repository)) === codeId(survey.checkout)) return round;
  throw new ThresherError(
    'usage',
    'A source or a tracked file changed while the tests ran, so their outcomes cannot be compared. See `git status`.',
  );
}
