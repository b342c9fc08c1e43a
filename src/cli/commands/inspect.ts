import type { Command } from 'commander';
import { counted, duration, grouped } from '../../model/wording.ts';
import type { CoverageInspection, Inspection } from '../../operations/inspect.ts';
import { inert, paint, print, printJson, tell } from '../terminal.ts';

const FAILURES_SHOWN = 20;

export function registerInspect(program: Command): void {
  program
    .command('inspect')
    .description('Say what a JUnit XML or coverage report holds, without storing it')
    .argument('<file>', 'the report')
    .option('--json', 'print the counts and failures as JSON')
    .addHelpText('after', '\nExample:\n  thresher inspect junit.xml')
    .action(async (file: string, options: { json?: boolean }) => {
      const { inspect } = await import('../../operations/inspect.ts');
      const inspection = await inspect(process.cwd(), file);
      if (options.json) printJson(inspection);
      else if (inspection.format === 'junit') print(...failureLines(inspection), summaryLine(inspection));
      else print(coverageLine(inspection));
      if (inspection.format === 'junit' && inspection.problem) {
        tell(
          `${inspection.problem}. Only the cases before that are counted, and \`record\` refuses it.`,
          'yellow',
        );
      }
    });
}

function failureLines({ failures }: Inspection): string[] {
  const lines = failures.slice(0, FAILURES_SHOWN).map(({ suite, classname, name, outcome, message }) => {
    const test = [classname, name].filter(Boolean).join('.') || suite;
    const cause = message ? `: ${message.split('\n', 1)[0]?.slice(0, 200)}` : '';
    return `${paint('red', outcome.padEnd(7))} ${inert(test)}${paint('dim', inert(cause))}`;
  });
  const hidden = failures.length - lines.length;
  return hidden > 0 ? [...lines, `and ${grouped(hidden)} more; --json lists all`] : lines;
}

function summaryLine(inspection: Inspection): string {
  const { tests, passed, failed, errored, skipped, passed_after_retry, suite_errors, time_s } = inspection;
  const parts = [
    `${grouped(passed)} passed${passed_after_retry ? ` (${grouped(passed_after_retry)} after a retry)` : ''}`,
    `${grouped(failed)} failed`,
    `${grouped(errored)} errored`,
    `${grouped(skipped)} skipped`,
    ...(suite_errors ? [`${counted(suite_errors, 'error')} outside any test`] : []),
  ];
  return `${counted(tests, 'test')} in ${duration(time_s * 1000)}: ${parts.join(', ')}`;
}

function coverageLine({ format, files, covered_lines, total_lines, tests }: CoverageInspection): string {
  const byTest = tests > 0 ? `, and the files of ${counted(tests, 'test')}` : '';
  return `${format}: ${grouped(covered_lines)} of ${counted(total_lines, 'line')} covered in ${counted(files, 'file')}${byTest}`;
}
