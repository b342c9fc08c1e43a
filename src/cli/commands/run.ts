import { type Command, Option } from 'commander';
import { EXIT } from '../../model/errors.ts';
import { describeCounts, testId } from '../../model/result.ts';
import { SKIP_REASONS } from '../../model/selection.ts';
import { counted, duration, grouped, listed } from '../../model/wording.ts';
import type { RunReport, RunRequest } from '../../operations/run/index.ts';
import type { SelectionReport } from '../../operations/select/index.ts';
import { addScheduleOptions, SCHEDULE_GROUP } from '../schedule-options.ts';
import { tellBudget, tellSelection } from '../selection.ts';
import { tellShadow } from '../shadow.ts';
import { print, printJson, tell, warn } from '../terminal.ts';
import { addCiRunOptions, addTriageOptions } from '../triage-options.ts';
import { toName } from '../values.ts';
import { tellVerdicts } from '../verdicts.ts';
import { addSelectionOptions, inWorkspace } from '../workspace.ts';

type Options = RunRequest & { json?: boolean; watch?: boolean };

const EXAMPLES = `
Examples:
  thresher run
  thresher run --watch
  thresher run --verify
  thresher run --fail-fast --budget 90s
  thresher run --plan plan.json --shard 2/8
  thresher run --base origin/release -- -x`;

const MOST_LISTED = 5;

export function registerRun(program: Command): void {
  const command = addSelectionOptions(program.command('run'))
    .description('Run the tests that the change can affect, and judge each failure')
    .usage('[options] [-- runner arguments]')
    .argument('[args...]', 'after --, arguments for the test runner')
    .option('--all', 'run every test')
    .addOption(
      new Option('--watch', 'run again whenever a file is saved').conflicts([
        'rest',
        'plan',
        'shard',
        'shadow',
      ]),
    )
    .option('--junit <file>', 'write the results as JUnit XML', toName)
    .option('--json', 'print the selection and the results as JSON');
  addCiRunOptions(command, "GitHub's run or GitLab's pipeline", "GitHub's, or 1");
  addScheduleOptions(command, 'run the selection that `select --plan` saved').addOption(
    new Option('--fail-fast', 'stop at the first failure').helpGroup(SCHEDULE_GROUP),
  );
  addTriageOptions(command)
    .addHelpText('after', EXAMPLES)
    .action(async (args: string[], { json, watch, ...options }: Options) => {
      const request = { ...options, args, log: tell };
      if (watch) return watchAndTell(request, json);
      const report = await inWorkspace(async (workspace) =>
        (await import('../../operations/run/index.ts')).run(request, workspace, announce),
      );
      if (json) printJson(report);
      tellReport(report);
      process.exitCode = exitCodeOf(report);
    });
}

function exitCodeOf({ gate_failed, passed }: RunReport): number {
  if (gate_failed) return EXIT.finding;
  return passed ? EXIT.done : EXIT.failed;
}

function watchAndTell(request: RunRequest, json = false): Promise<never> {
  return inWorkspace(async (workspace) =>
    (await import('../../operations/run/watch.ts')).watch(request, workspace, {
      onSelected: announce,
      onRan(outcome) {
        if (outcome instanceof Error) {
          tell(outcome.message, 'red');
        } else {
          if (json) print(JSON.stringify(outcome));
          tellReport(outcome);
        }
        tell('Watching for changes. Ctrl-C stops.', 'dim');
      },
      onChange: (paths) => tell(`${listed(paths)} changed.`, 'bold'),
    }),
  );
}

function tellReport(report: RunReport): void {
  warn(report.warnings);
  tellVerdicts(report);
  for (const { test, outcomes } of report.new_flakes)
    tell(`${test} is new or edited, and flaky: ${outcomes.join(', ')}.`, 'red');
  const untested = report.untested_functions.map((entry) => `${entry.function} in ${entry.file}`);
  if (untested.length > 0)
    tell(
      `No test enters ${counted(untested.length, 'changed function')}: ${listed(untested, MOST_LISTED)}.`,
      'yellow',
    );
  tellShadow(report.shadow);
  if (report.selection.budget?.left_out) tellBudget(report.selection);
  tell(closingLine(report), report.passed ? 'green' : 'red');
}

function announce(selection: SelectionReport, skippedSteps: readonly string[]): void {
  if (skippedSteps.length > 0)
    tell(`Left out of the test script, since it runs no test: ${skippedSteps.join('; ')}.`, 'dim');
  tellSelection(selection);
  const { tests, mode } = selection;
  if (mode === 'full') return;
  for (const { file, name = '', reason } of tests.slice(0, MOST_LISTED))
    tell(`  ${testId(file, name)} ${reason}`, 'dim');
  if (tests.length > MOST_LISTED) tell(`  and ${grouped(tests.length - MOST_LISTED)} more`, 'dim');
}

function closingLine({ counts, selection, duration_s, time_saved_s, problems }: RunReport): string {
  const outcomes = describeCounts(counts);
  const ran = outcomes ? `${outcomes} in ${duration(duration_s * 1000)}.` : 'No test ran.';
  const skipped = [
    ...(selection.skipped.length > 0 ? [counted(selection.skipped.length, 'test file')] : []),
    ...(selection.skipped_tests > 0
      ? [counted(selection.skipped_tests, selection.skipped.length > 0 ? 'more test' : 'test')]
      : []),
  ];
  const isPart = selection.budget?.left_out || selection.rest || selection.shard || problems.length > 0;
  if (skipped.length === 0) return isPart ? ran : `${ran} No test file was left out.`;
  const isReused = selection.skipped.some(({ reason }) => reason === SKIP_REASONS.reuse);
  const why = `the change cannot affect${isReused ? ' or that have already passed' : ''}`;
  return `${ran} Skipped ${skipped.join(' and ')} that ${why}${savingOf(time_saved_s)}.`;
}

function savingOf(seconds: number | null): string {
  if (seconds === null) return '; the time saved shows once they have run here';
  return seconds > 0 ? `, saving about ${duration(seconds * 1000)}` : '';
}
