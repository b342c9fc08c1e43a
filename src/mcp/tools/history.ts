import { z } from 'zod';
import { ThresherError } from '../../model/errors.ts';
import { detectFlaky } from '../../operations/flaky/detect.ts';
import { type History, history, type ResultEntry } from '../../operations/history/history.ts';
import { COUNTS, READS, RUNS_TESTS, TEXTS, tool } from '../tool.ts';

const SHORT_COMMIT = 10;
const ORIGIN = {
  run_id: z.number(),
  started_at: z.string(),
  branch: z.string().nullable(),
  commit: z.string().optional(),
};
const STATS = z.looseObject({
  test: z.string(),
  runs: z.number(),
  failures: z.number(),
  flakes: z.number(),
  mean_s: z.number(),
});

export const RESULT = z.object({ ...ORIGIN, outcome: z.string(), message: z.string().optional() });

function originOf({
  run_id,
  started_at,
  branch,
  commit,
}: Pick<ResultEntry, keyof typeof ORIGIN>): z.input<z.ZodObject<typeof ORIGIN>> {
  return { run_id, started_at, branch, commit: commit?.slice(0, SHORT_COMMIT) };
}

export function toResult(entry: ResultEntry): z.input<typeof RESULT> {
  return { ...originOf(entry), outcome: entry.outcome, message: entry.message ?? undefined };
}

const VIEWS = {
  runs: z.array(z.object({ ...ORIGIN, counts: COUNTS, time_s: z.number() })).optional(),
  tests: z.array(STATS).optional(),
  results: z.array(RESULT).optional(),
};

export const getTestHistory = tool({
  name: 'get_test_history',
  title: 'Read test history',
  description:
    "Reads stored results, newest first: one test's with their messages, or the tallies of a file's tests, or else the recent runs. Runs nothing.",
  annotations: READS,
  input: {
    test_id: z.string().min(1).optional().describe('A part of the ID that only one test has'),
    file_path: z.string().min(1).optional().describe('A test file, folder or glob'),
    branch: z.string().min(1).optional(),
    limit: z.number().int().min(1).max(200).default(20),
  },
  output: VIEWS,
  async run({ test_id: test, file_path: file, branch, limit }, { cwd }) {
    if (test && file) throw new ThresherError('usage', 'Give either test_id or file_path.');
    const view = viewOf(await history({ cwd, test, file, branch, limit }));
    const isEmpty = Object.values(view).every(({ length }) => length === 0);
    const more = test
      ? 'explain says whether the change reaches it.'
      : "Give a test_id for one test's results and messages.";
    return {
      ...view,
      warnings: [],
      next: isEmpty ? 'Nothing is stored for that. run_tests and record_test_run store runs.' : more,
    };
  },
});

function viewOf(found: History): z.input<z.ZodObject<typeof VIEWS>> {
  if ('results' in found)
    return { tests: found.stats ? [{ ...found.stats }] : [], results: found.results.map(toResult) };
  if ('runs' in found)
    return { runs: found.runs.map((run) => ({ ...originOf(run), counts: run.counts, time_s: run.time_s })) };
  return { tests: 'tests' in found ? found.tests.map((stats) => ({ ...stats })) : [] };
}

export const detectFlakyTests = tool({
  name: 'detect_flaky_tests',
  title: 'Detect flaky tests',
  description:
    'Runs the tests several times in one order, and reports and stores those whose outcome changes. Slow: name files where you can, and edit nothing meanwhile.',
  annotations: RUNS_TESTS,
  input: {
    runs: z.number().int().min(2).max(100).default(5),
    files: z
      .array(z.string().min(1))
      .optional()
      .describe('Test files, folders or globs. Default: every test.'),
    shuffle: z
      .boolean()
      .optional()
      .describe('Then run as often in random orders, to find tests that depend on their order'),
  },
  output: {
    runs_completed: z.number(),
    total_tests_observed: z.number(),
    flaky_test_count: z.number(),
    flaky_tests: z.array(z.looseObject({ node_id: z.string(), flakiness_rate: z.number() })),
    order_dependent_tests: z.array(
      z.object({ node_id: z.string(), seed: z.number(), usual_outcome: z.string() }),
    ),
    failing_tests: TEXTS.describe('They never passed'),
    run_failures: z.array(z.looseObject({ run: z.number(), message: z.string() })),
    output: z.string().optional(),
  },
  rounds: ({ runs, shuffle }) => (shuffle ? 3 * runs : runs),
  async run({ runs, files, shuffle }, call) {
    const {
      repo: _repo,
      run_ids: _ids,
      ...report
    } = await detectFlaky({ runs, file: files, shuffle, log: call.progress }, call);
    const { flaky_tests, run_failures } = report;
    return {
      ...report,
      flaky_tests: flaky_tests.map((test) => ({ ...test })),
      output: run_failures.length > 0 ? call.output() : undefined,
      next: adviceOnDetection(report),
    };
  },
});

function adviceOnDetection(
  found: Record<'flaky_tests' | 'order_dependent_tests' | 'run_failures', readonly unknown[]>,
): string {
  if (found.flaky_tests.length + found.order_dependent_tests.length > 0)
    return 'get_test_history with a test_id gives the messages of its failures.';
  if (found.run_failures.length > 0)
    return 'Some runs did not count: mend what `run_failures` and `output` show.';
  return 'No outcome changed. A rare flake takes more runs to show.';
}
