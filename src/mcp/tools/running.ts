import { z } from 'zod';
import { ThresherError } from '../../model/errors.ts';
import { counted } from '../../model/wording.ts';
import { record } from '../../operations/record/index.ts';
import { type RunReport, type RunRequest, run } from '../../operations/run/index.ts';
import { triageReports, triageTests } from '../../operations/triage/from-reports.ts';
import { triageStored } from '../../operations/triage/stored.ts';
import { adviceOn, JUDGED, judged } from '../failures.ts';
import { BASE_REF, type Call, COUNTS, RUNS_TESTS, TEXTS, tool } from '../tool.ts';

const VERIFY = z
  .boolean()
  .optional()
  .describe('Run each failure again, alone and on the base, to settle its verdict');
const JUNIT_PATHS = z
  .array(z.string().min(1))
  .min(1)
  .optional()
  .describe('JUnit XML files, folders or globs');

export const runTests = tool({
  name: 'run_tests',
  title: 'Run the affected tests',
  description:
    'Runs the tests that the change can affect, uncommitted work included, and says of each failure whether it is a new regression, pre-existing or flaky. Also names changed functions that no test enters. Call it after editing, in place of the whole suite. The first call runs more, and records what each test uses.',
  annotations: RUNS_TESTS,
  input: {
    base_ref: BASE_REF,
    all: z.boolean().optional().describe('Run every test'),
    fail_fast: z.boolean().optional().describe('Stop at the first failure'),
    verify: VERIFY,
  },
  output: {
    passed: z.boolean(),
    counts: COUNTS,
    selection: z.string(),
    changed_files: TEXTS,
    duration_s: z.number(),
    time_saved_s: z.number().nullable(),
    ...JUDGED,
    untested_functions: z.array(z.object({ file: z.string(), function: z.string() })),
    run_id: z.number().nullable(),
  },
  async run({ base_ref: base, all, fail_fast: failFast, verify }, call) {
    const report = await runFor({ base, all, failFast, verify }, call);
    const { passed, counts, selection, duration_s, time_saved_s, untested_functions, run_id } = report;
    const done =
      untested_functions.length > 0
        ? 'Every affected test passes, but none enters `untested_functions`: add tests for those.'
        : 'Every affected test passes.';
    return {
      passed,
      counts,
      selection: selection.mode === 'full' ? `Every test, because ${selection.reason}` : selection.reason,
      changed_files: selection.changed_files,
      duration_s,
      time_saved_s,
      ...judgedRun(report, call),
      untested_functions,
      run_id,
      warnings: warningsOf(report),
      next: adviceOn(report, verify) ?? (passed ? done : 'See `warnings`.'),
    };
  },
});

export const recordTestRun = tool({
  name: 'record_test_run',
  title: 'Record a test run',
  description:
    'Adds a run to the history: the JUnit reports of a run that you started yourself, or else a new run of every test.',
  annotations: RUNS_TESTS,
  input: { junit_paths: JUNIT_PATHS },
  output: { run_id: z.number().nullable(), counts: COUNTS, ...JUDGED },
  async run({ junit_paths: paths }, call) {
    const done = 'get_test_history reads it back.';
    if (paths) {
      const recording = await record({ reports: call.reports(paths) }, call);
      const { run_id, counts, warnings } = recording;
      return { run_id, counts, ...judged(recording, call), warnings, next: adviceOn(recording) ?? done };
    }
    const report = await runFor({ all: true }, call);
    const { run_id, counts } = report;
    return {
      run_id,
      counts,
      ...judgedRun(report, call),
      warnings: warningsOf(report),
      next: adviceOn(report) ?? done,
    };
  },
});

export const triageFailure = tool({
  name: 'triage_failure',
  title: 'Triage failures',
  description:
    "Says of each failure whether the change caused it, with the evidence. Call it before fixing a failure that you saw outside run_tests. It judges test_ids, which it runs now, or junit_paths, or else this branch's latest stored run. Only test_ids and verify run tests.",
  annotations: RUNS_TESTS,
  input: {
    test_ids: z.array(z.string().min(1)).min(1).optional().describe('Each a test file, or file::name'),
    junit_paths: JUNIT_PATHS,
    base_ref: BASE_REF,
    verify: VERIFY,
  },
  output: { run_ids: z.array(z.number()), ...JUDGED },
  async run({ test_ids: ids, junit_paths: paths, base_ref: base, verify }, call) {
    if (ids && paths) throw new ThresherError('usage', 'Give either test_ids or junit_paths.');
    if (base && !ids && !paths)
      throw new ThresherError(
        'usage',
        'base_ref needs test_ids or junit_paths, since a stored run keeps its base.',
      );
    const request = { base, verify, log: call.progress };
    const judgeGiven = (): ReturnType<typeof triageStored> => {
      if (ids) return triageTests(ids, request, call);
      if (paths) return triageReports({ ...request, reports: call.reports(paths) }, call);
      return triageStored(request, call);
    };
    const triage = await judgeGiven();
    const { run_ids, warnings } = triage;
    return {
      run_ids,
      ...judged(triage, call),
      warnings,
      next: adviceOn(triage, verify) ?? 'No test failed.',
    };
  },
});

function runFor(request: Omit<RunRequest, 'args'>, call: Call): Promise<RunReport> {
  return run(
    { ...request, allBecause: 'that was asked for', args: [], log: call.progress },
    call,
    ({ tests }) =>
      call.progress(`running ${counted(new Set(tests.map(({ file }) => file)).size, 'test file')}`),
  );
}

function judgedRun(report: RunReport, call: Call): ReturnType<typeof judged> {
  return judged(report, call, new Map(report.failures.map(({ test, message }) => [test, message])));
}

function warningsOf({ selection, warnings, problems, new_flakes }: RunReport): string[] {
  return [
    ...selection.warnings,
    ...warnings.filter((warning) => !problems.some(({ message }) => message === warning)),
    ...new_flakes.map(({ test, outcomes }) => `${test} is new or edited, and flaky: ${outcomes.join(', ')}.`),
  ];
}
