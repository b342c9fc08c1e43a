import type { Command } from 'commander';
import { counted, grouped, lineRanges, listed } from '../../model/wording.ts';
import type { ChangeCoverage, CoverageAnalysis, CoverageRequest } from '../../operations/coverage/index.ts';
import { plainTable } from '../table.ts';
import { print, printJson, tell, warn } from '../terminal.ts';
import { runnerArguments, toCount, toName } from '../values.ts';
import { addRepoOption, inWorkspace } from '../workspace.ts';

const EXAMPLES = `
Examples:
  thresher coverage
  thresher coverage --base origin/main
  thresher coverage -- -m "not slow"
  thresher coverage coverage/lcov.info
  thresher coverage --upload coverage.json`;

const MOST_RANGES = 8;

type Options = CoverageRequest & { json?: boolean; limit: number };

export function registerCoverage(program: Command): void {
  addRepoOption(program.command('coverage'))
    .description('List the lines that no test runs, from a run of the tests or from reports')
    .usage('[options] [reports...] [-- runner arguments]')
    .argument(
      '[reports...]',
      'lcov, Cobertura, JaCoCo, coverage.py, Istanbul or Go reports (default: run the tests)',
    )
    .option('--base <ref>', 'list only the lines that changed since the merge base with this ref', toName)
    .option('--changed', 'the same, from the usual base')
    .option('--limit <n>', 'list this many files', toCount, 20)
    .option('--upload', "store the reports' per-test coverage as evidence for selection")
    .option('--suite <name>', 'for --upload: keeps these tests apart from those of other uploads')
    .option('--main', 'for --upload: the default branch was tested as committed')
    .option('--json', 'print every file as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async (words: string[], { json, limit, ...options }: Options) => {
      const args = runnerArguments();
      const request = { ...options, args, reports: words.slice(0, words.length - args.length) };
      const analysis = await inWorkspace(async (workspace) =>
        (await import('../../operations/coverage/index.ts')).analyzeCoverage(request, workspace),
      );
      if (json) printJson(analysis);
      else if (!analysis.uploaded) printFiles(analysis, limit);
      tellTotals(analysis);
    });
}

function printFiles({ files, change }: CoverageAnalysis, limit: number): void {
  const rangesOf = (lines: readonly number[]): string => listed(lineRanges(lines), MOST_RANGES);
  const rows: Record<string, string>[] = change
    ? change.files.map(({ file, uncovered_lines }) => ({
        FILE: file,
        'CHANGED LINES THAT NO TEST RUNS': rangesOf(uncovered_lines),
      }))
    : files
        .filter(({ uncovered_line_count }) => uncovered_line_count > 0)
        .map(({ file, coverage_percent, uncovered_lines }) => ({
          FILE: file,
          COVERED: `${coverage_percent.toFixed(1)}%`,
          'LINES THAT NO TEST RUNS': rangesOf(uncovered_lines),
        }));
  if (rows.length > 0) print(plainTable(rows.slice(0, limit)));
  if (rows.length > limit)
    tell(`And ${counted(rows.length - limit, 'more file')}, which --limit or --json lists.`, 'dim');
}

function tellTotals(analysis: CoverageAnalysis): void {
  const {
    warnings,
    counts,
    change,
    uploaded,
    total_covered_lines: covered,
    total_statements: total,
  } = analysis;
  warn(warnings);
  if (counts?.failed)
    tell(`${counted(counts.failed, 'test')} failed, so some lines may not have been reached.`, 'yellow');
  if (change) tellChange(change);
  if (total > 0)
    tell(
      `The tests run ${grouped(covered)} of ${counted(total, 'line')}: ${analysis.overall_coverage_percent}%.`,
    );
  if (uploaded)
    tell(`Stored the files of ${counted(uploaded.stored, 'test')} at ${uploaded.commit.slice(0, 10)}.`);
}

function tellChange({ covered_lines, total_lines, unmeasured_files }: ChangeCoverage): void {
  if (unmeasured_files.length > 0)
    tell(`Changed, and in no report: ${listed(unmeasured_files, 10)}.`, 'yellow');
  tell(
    `The tests run ${grouped(covered_lines)} of ${counted(total_lines, 'changed line')} that can run.`,
    'bold',
  );
}
