import type { Command } from 'commander';
import { EXIT } from '../../model/errors.ts';
import { counted, duration, grouped } from '../../model/wording.ts';
import type { PlanRequest } from '../../operations/plan.ts';
import type { RunReport } from '../../operations/run.ts';
import type { SelectionReport } from '../../operations/select.ts';
import { printJson, tell } from '../terminal.ts';
import { addChangeOptions, inWorkspace } from '../workspace.ts';
import { tellSelection } from './select.ts';

const EXAMPLES = `
Examples:
  thresher run
  thresher run --base origin/release -- -x`;

const MOST_LISTED = 5;

export function registerRun(program: Command): void {
  addChangeOptions(program.command('run'))
    .description('Run the tests that the change can affect, and store the results')
    .usage('[options] [-- runner arguments]')
    .argument('[args...]', 'after --, arguments for the test runner')
    .option('--all', 'run every test')
    .option('--json', 'print the selection and the results as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async (args: string[], { json, ...request }: PlanRequest & { json?: boolean }) => {
      const report = await inWorkspace(async (workspace) => {
        const { run } = await import('../../operations/run.ts');
        return run({ ...request, args }, workspace, announce);
      });
      if (json) printJson(report);
      for (const warning of report.warnings) tell(warning, 'yellow');
      tellFirst(
        report.failures.map(({ test }) => `failed: ${test}`),
        'red',
      );
      tell(closingLine(report), report.passed ? 'green' : 'red');
      process.exitCode = report.passed ? EXIT.done : EXIT.failed;
    });
}

function announce(selection: SelectionReport, skippedSteps: readonly string[]): void {
  if (skippedSteps.length > 0)
    tell(`Left out of the test script, since it runs no test: ${skippedSteps.join('; ')}.`, 'dim');
  tellSelection(selection);
  if (selection.mode === 'selective')
    tellFirst(
      selection.tests.map(({ file, reason }) => `  ${file} ${reason}`),
      'dim',
    );
}

function tellFirst(lines: readonly string[], style: 'red' | 'dim'): void {
  for (const line of lines.slice(0, MOST_LISTED)) tell(line, style);
  if (lines.length > MOST_LISTED) tell(`  and ${grouped(lines.length - MOST_LISTED)} more`, style);
}

function closingLine({ counts, selection, duration_s, time_saved_s }: RunReport): string {
  const outcomes = Object.entries(counts).flatMap(([outcome, count]) =>
    count > 0 ? `${grouped(count)} ${outcome}` : [],
  );
  const ran =
    outcomes.length > 0 ? `${outcomes.join(', ')} in ${duration(duration_s * 1000)}.` : 'No test ran.';
  if (selection.skipped.length === 0) return `${ran} No test file was left out.`;
  const saving =
    time_saved_s === null
      ? '; the time saved shows once they have run here'
      : `, saving about ${duration(time_saved_s * 1000)}`;
  return `${ran} Skipped ${counted(selection.skipped.length, 'test file')} that the change cannot affect${saving}.`;
}
