import type { Command } from 'commander';
import { EXIT } from '../../model/errors.ts';
import { counted, grouped, headlineOf, listed } from '../../model/wording.ts';
import type { DetectReport, DetectRequest } from '../../operations/flaky/detect.ts';
import type { FlakyTest } from '../../operations/flaky/list.ts';
import type { Scope } from '../../operations/history/scope.ts';
import { toMinute } from '../history-tables.ts';
import { plainTable, type Row, table } from '../table.ts';
import { print, printJson, tell, warn } from '../terminal.ts';
import { toCountWithin, toList } from '../values.ts';
import { addScopeOptions, inWorkspace } from '../workspace.ts';
import { addHistoryOptions } from './history.ts';

const DETECT_EXAMPLES = `
Examples:
  thresher flaky detect --runs 10
  thresher flaky detect --shuffle --file tests/test_cart.py`;

const LIST_EXAMPLES = `
Examples:
  thresher flaky list
  thresher flaky list --branch main --window-days 30`;

export function registerFlaky(program: Command): void {
  const flaky = program
    .command('flaky')
    .description('Find flaky tests, or list those that history knows')
    .addHelpText('after', DETECT_EXAMPLES);

  addScopeOptions(flaky.command('detect'))
    .description('Run the tests several times in one order, and store those whose outcome changes')
    .usage('[options] [-- runner arguments]')
    .argument('[args...]', 'after --, arguments for the test runner')
    .option('--runs <n>', 'how many times', toCountWithin(2, 1000), 5)
    .option('--file <path>', 'only the tests in this file, folder or glob; may be repeated', toList)
    .option('--shuffle', 'then as often in random orders, to find tests that depend on their order')
    .option('--seed <n>', 'with --shuffle, the seed of the first order', toCountWithin(0, 999_999_999))
    .option('--json', 'print what was found as JSON')
    .addHelpText('after', DETECT_EXAMPLES)
    .action(async (args: string[], { json, ...options }: DetectRequest & { json?: boolean }) => {
      const request = { ...options, shuffle: options.shuffle || options.seed !== undefined, args, log: tell };
      const report = await inWorkspace(async (workspace) =>
        (await import('../../operations/flaky/detect.ts')).detectFlaky(request, workspace),
      );
      presentDetection(report, json);
      if (report.total_tests_observed === 0) process.exitCode = EXIT.failed;
    });

  addHistoryOptions(flaky.command('list'))
    .description('List the tests that have failed by chance')
    .option('--json', 'print the list as JSON')
    .addHelpText('after', LIST_EXAMPLES)
    .action(async ({ json, ...options }: Scope & { json?: boolean }) => {
      const { listFlaky } = await import('../../operations/flaky/list.ts');
      const found = await listFlaky({ ...options, cwd: process.cwd() });
      if (json) printJson(found);
      else if (found.tests.length > 0) print(table(found.tests.map(flakyRow)));
      else tell(`No test of ${found.repo} is known to be flaky. \`thresher flaky detect\` looks for some.`);
    });
}

function presentDetection(report: DetectReport, json: boolean | undefined): void {
  const { flaky_tests: flaky, order_dependent_tests: dependent, failing_tests: failing } = report;
  const rows = [
    ...flaky.map(({ node_id, outcomes }) => ({ FOUND: `flaky: ${failuresAmong(outcomes)}`, TEST: node_id })),
    ...dependent.map(({ node_id, seed, usual_outcome }) => ({
      FOUND: `order: ${usual_outcome === 'passed' ? 'fails' : 'passes only'} with --seed ${seed}`,
      TEST: node_id,
    })),
  ];
  if (json) printJson(report);
  else if (rows.length > 0) print(plainTable(rows));
  warn(report.warnings);
  for (const { run, seed, message } of report.run_failures)
    tell(`${seed === null ? 'Run' : 'Shuffled run'} ${run}: ${message}`, 'yellow');
  if (failing.length > 0) tell(`Failed every time: ${listed(failing)}.`, 'red');
  const found = `${grouped(flaky.length)} flaky${dependent.length > 0 ? `, ${grouped(dependent.length)} order-dependent` : ''}`;
  tell(
    `${counted(report.total_tests_observed, 'test')} in ${counted(report.runs_completed, 'whole run')}: ${found}.`,
  );
}

function flakyRow({ test, flakes, runs, last_seen, detected, quarantined, signatures }: FlakyTest): Row {
  const order = `depends on order (--seed ${detected?.seed})`;
  return {
    cells: {
      FLAKES: grouped(flakes),
      RUNS: grouped(runs),
      'LATEST (UTC)': toMinute(last_seen),
      TEST: test,
      DETECTED: !detected ? '' : detected.kind === 'flaky' ? failuresAmong(detected.outcomes) : order,
      QUARANTINED: quarantined ? 'yes' : '',
      SIGNATURE: listed(signatures.map(headlineOf), 1),
    },
  };
}

function failuresAmong(outcomes: readonly string[]): string {
  return `failed ${outcomes.filter((outcome) => outcome === 'failed').length} of ${outcomes.length}`;
}
