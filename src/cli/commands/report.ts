import { type Command, Option } from 'commander';
import { unique } from '../../model/collections.ts';
import { counted, duration, grouped } from '../../model/wording.ts';
import type { Period, Recall, RecallReport, RecallRequest } from '../../operations/history/recall.ts';
import { describeMiss } from '../shadow.ts';
import { type Row, table } from '../table.ts';
import { inert, print, printJson, tell } from '../terminal.ts';
import { toDays } from '../values.ts';
import { addRepoOption } from '../workspace.ts';

const EXAMPLES = `
Examples:
  thresher report
  thresher report --days 90 --by week`;

const MOST_LISTED = 20;

export function registerReport(program: Command): void {
  addRepoOption(program.command('report'))
    .description('Say what shadow runs have shown: recall, misses and time saved')
    .option('--days <n>', 'how far back; 0 for all', toDays, 30)
    .addOption(new Option('--by <period>', 'add a row for each week').choices(['week']))
    .option('--branch <name>', 'only runs on this branch')
    .option('--variant <name>', 'only runs of this leg of a CI matrix')
    .option('--json', 'print the report as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async ({ json, ...options }: Omit<RecallRequest, 'cwd'> & { json?: boolean }) => {
      const { recallReport } = await import('../../operations/history/recall.ts');
      const report = await recallReport({ ...options, cwd: process.cwd() });
      if (json) printJson(report);
      else if (report.runs > 0) print(...linesOf(report));
      if (report.runs > 0) return;
      const when = report.days > 0 ? ` in the last ${counted(report.days, 'day')}` : '';
      tell(
        `No shadow run is stored for ${report.repo}${when}. Make one with \`thresher run --shadow always\`.`,
      );
    });
}

function linesOf(report: RecallReport): string[] {
  const { runs, selective, flaky, pre_existing, misses, weeks } = report;
  const causes = Object.entries(report.causes).flatMap(([cause, count]) =>
    count > 0 ? `${grouped(count)} ${cause}` : [],
  );
  const rules = unique(misses.slice(0, MOST_LISTED).flatMap(({ rule }) => rule ?? []));
  return [
    `Recall ${recallOf(report)} over ${counted(runs, 'shadow run')}; selective runs only: ${recallOf(selective)} over ${grouped(selective.runs)}.`,
    `Time saved: ${duration(report.time_saved_s * 1000)} of ${duration(report.test_time_s * 1000)} (${savingOf(report)}).`,
    ...(flaky + pre_existing > 0
      ? [`Not counted: ${grouped(flaky)} flaky and ${grouped(pre_existing)} pre-existing failures.`]
      : []),
    ...(weeks ? ['', table(weeks.map(weekRow))] : []),
    ...(misses.length > 0 ? ['', `Missed: ${causes.join(', ')}.`] : []),
    ...misses
      .slice(0, MOST_LISTED)
      .map((miss) => inert(`  run ${miss.run_id}, ${miss.verdict}: ${describeMiss(miss)}`)),
    ...(misses.length > MOST_LISTED
      ? [`  and ${grouped(misses.length - MOST_LISTED)} more, which --json lists`]
      : []),
    ...(rules.length > 0 ? ['', 'To select these tests on such changes, add to .thresher.toml:'] : []),
    ...rules.flatMap((rule) => ['', ...rule.split('\n').map(inert)]),
  ];
}

function weekRow(week: Period & { week_of: string }): Row {
  return {
    cells: {
      'WEEK OF': week.week_of,
      RUNS: grouped(week.runs),
      RECALL: recallOf(week),
      SELECTIVE: grouped(week.selective.runs),
      'RECALL (SELECTIVE)': recallOf(week.selective),
      MISSED: grouped(week.missed),
      'TIME SAVED': savingOf(week),
    },
  };
}

function recallOf({ recall_pct, caught, missed }: Recall): string {
  return recall_pct === null
    ? 'unknown (no failures)'
    : `${recall_pct}% (${grouped(caught)} of ${grouped(caught + missed)})`;
}

function savingOf({ time_saved_pct }: Period): string {
  return `${time_saved_pct ?? 0}%`;
}
