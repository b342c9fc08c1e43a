import { type Command, Option } from 'commander';
import { EXIT } from '../../model/errors.ts';
import type { CommitReport } from '../../operations/audit/commit-report.ts';
import type { FaultReport } from '../../operations/audit/fault-report.ts';
import { print, printJson, tell, warn } from '../terminal.ts';
import { toCount, toName } from '../values.ts';
import { inWorkspace } from '../workspace.ts';

interface Options {
  faults: number;
  commits?: number;
  seed?: string;
  sourceOnly?: boolean;
  thorough?: boolean;
  timeout?: number;
  trace: boolean;
  selector?: string;
  json?: boolean;
  markdown?: boolean;
}

const EXAMPLES = `
Examples:
  thresher audit --faults 50
  thresher audit --commits 40 --source-only --markdown > audit.md
  thresher audit --faults 20 --thorough -- -m "not network"`;

export function registerAudit(program: Command): void {
  const command = program
    .command('audit')
    .description('Measure in a scratch copy what selection would miss here, and what it would save')
    .usage('[options] [-- runner arguments]')
    .argument('[args...]', 'after --, arguments for the test runner')
    .addOption(
      new Option('--faults <n>', 'plant faults until this many have broken a test')
        .argParser(toCount)
        .default(20),
    )
    .option('--seed <s>', 'plant the same faults as another audit with this seed', toName)
    .addOption(
      new Option('--commits <n>', 'replay the last commits instead')
        .argParser(toCount)
        .conflicts(['faults', 'seed']),
    )
    .option('--source-only', 'with --commits, count only those that touch source')
    .option('--thorough', 'run every test for each fault or commit')
    .option(
      '--timeout <seconds>',
      'end a run of tests after this long (default: 3 full runs and 10 s)',
      toCount,
    )
    .option('--no-trace', 'audit the import graph alone')
    .option(
      '--selector <command>',
      'audit this shell command instead, which prints the test files to run',
      toName,
    )
    .option('--json', 'print the report as JSON')
    .addOption(new Option('--markdown', 'print the report as Markdown').conflicts('json'))
    .addHelpText('after', EXAMPLES);
  command.action(async (args: string[], { json, markdown, commits, ...options }: Options) => {
    if (options.sourceOnly && !commits) command.error('error: --source-only needs --commits');
    // Printed from inside, so that an interrupted audit still gives what it has found.
    await inWorkspace(async (workspace) => {
      const { audit } = await import('../../operations/audit/index.ts');
      const report = await audit({ ...options, commits, args, log: (line) => tell(line, 'dim') }, workspace);
      warn(report.warnings);
      if (json) printJson(report);
      else print(await textOf(report, markdown));
      process.exitCode = report.missed > 0 ? EXIT.finding : EXIT.done;
    });
  });
}

async function textOf(report: FaultReport | CommitReport, isMarkdown = false): Promise<string> {
  const { commitBlocks, faultBlocks } = await import('../audit-blocks.ts');
  const { asMarkdown, forTerminal } = await import('../document.ts');
  const blocks = 'faults' in report ? faultBlocks(report) : commitBlocks(report);
  return isMarkdown ? asMarkdown(blocks) : forTerminal(blocks);
}
