import { type Command, Option } from 'commander';
import { ThresherError } from '../../model/errors.ts';
import { counted, duration } from '../../model/wording.ts';
import type { History, HistoryRequest } from '../../operations/history/history.ts';
import { branchRow, groupRow, resultRow, runRow, statsRow } from '../history-tables.ts';
import { type Row, table } from '../table.ts';
import { inert, paint, print, printJson, tell } from '../terminal.ts';
import { windowOption } from '../triage-options.ts';
import { toCount, toName } from '../values.ts';
import { addRepoOption } from '../workspace.ts';

type Options = Omit<HistoryRequest, 'cwd' | 'test'> & { json?: boolean };

const EXAMPLES = `
Examples:
  thresher history
  thresher history test_total --branch main
  thresher history --slowest --file tests/api
  thresher history --failures --window-days 7`;

export function registerHistory(program: Command): void {
  const command = program
    .command('history')
    .description("List recent runs or one test's results, or sum them up")
    .argument('[test]', "a test's ID, or a part of it that no other test has")
    .option('--file <path>', 'the tests in this file, folder or glob, those that fail most first', toName)
    .option('--slowest', 'the slowest tests')
    .addOption(new Option('--failures', 'the failures by signature').conflicts(['file', 'slowest']))
    .addOption(new Option('--branches', 'the runs by branch').conflicts(['file', 'slowest', 'failures']));
  addHistoryOptions(command)
    .option('--limit <n>', 'how many to list', toCount, 20)
    .option('--json', 'print the list as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async (test: string | undefined, { json, ...options }: Options) => {
      const view = (['file', 'slowest', 'failures', 'branches'] as const).find((name) => options[name]);
      if (view && test !== undefined) throw new ThresherError('usage', `Give either a test or --${view}.`);
      const { history } = await import('../../operations/history/history.ts');
      const found = await history({ ...options, test, cwd: process.cwd() });
      const rows = rowsOf(found);
      if (json) printJson(found);
      else if ('test' in found) print(paint('bold', inert(found.test)), table(rows));
      else if (rows.length > 0) print(table(rows));
      else tell(await nothingFound({ ...options, repo: found.repo }, view));
      if (json || !('stats' in found) || !found.stats) return;
      const { runs, failures, flakes, mean_s } = found.stats;
      const tally = [counted(runs, 'run'), counted(failures, 'failure'), counted(flakes, 'flake')].join(', ');
      tell(`In the window: ${tally}, and ${duration(mean_s * 1000)} on average.`);
    });
}

export function addHistoryOptions(command: Command): Command {
  return addRepoOption(command)
    .option('--branch <name>', 'only runs on this branch')
    .option('--variant <name>', 'only runs of this leg of a CI matrix')
    .addOption(windowOption());
}

function rowsOf(found: History): Row[] {
  if ('results' in found) return found.results.map(resultRow);
  if ('runs' in found) return found.runs.map(runRow);
  if ('tests' in found) return found.tests.map(statsRow);
  return 'groups' in found ? found.groups.map(groupRow) : found.branches.map(branchRow);
}

async function nothingFound(options: Options & { repo: string }, view: string | undefined): Promise<string> {
  const scope = (await import('../../operations/history/scope.ts')).scopeOf(options);
  if (!view) return `No run is stored for ${scope}. Store one with \`thresher run\` or \`thresher record\`.`;
  const what = view === 'failures' ? 'failure' : view === 'file' ? `result of ${options.file}` : 'run';
  return `No ${what} is stored for ${scope} in the window. --window-days 0 looks at all history.`;
}
