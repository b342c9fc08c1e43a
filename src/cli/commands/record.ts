import { type Command, InvalidArgumentError, Option } from 'commander';
import { counted, grouped } from '../../model/wording.ts';
import type { Recording, RecordRequest } from '../../operations/record.ts';
import { printJson, tell } from '../terminal.ts';
import { toCount, toName } from '../values.ts';

type Options = Omit<RecordRequest, 'cwd' | 'reports'> & { json?: boolean };

const EXAMPLES = `
Examples:
  thresher record junit.xml
  thresher record '**/junit*.xml' --ci-run-id 1234 --variant ubuntu-py3.12 --base origin/main`;

export function registerRecord(program: Command): void {
  program
    .command('record')
    .description('Store the results in JUnit XML reports as one run')
    .argument('<reports...>', 'files, folders or quoted globs')
    .option('--repo <name>', "the repository's name (default: from the origin remote, or the folder)", toName)
    .option('--branch <name>', 'the branch that was tested (default: the current one)', toName)
    .option('--main', 'the default branch was tested as committed, so other branches may rely on this run')
    .option('--commit <ref>', 'the commit that was tested (default: HEAD)', toName)
    .option('--base <ref>', 'store the merge base with this ref as the start of the change', toName)
    .option('--ci-run-id <id>', "the CI run (default: GitHub's run or GitLab's pipeline)", toName)
    .option('--run-attempt <n>', "which attempt of the CI run this is (default: GitHub's, or 1)", toCount)
    .addOption(new Option('--variant <name>', 'the leg of a CI matrix').env('THRESHER_VARIANT'))
    .option('--shard <i/n>', "which part of the leg's tests this is", toShard)
    .option('--started-at <time>', 'when the tests started, in ISO 8601 with a zone (default: now)', toStart)
    .option('--complete', 'every test that the change can affect ran to its end, in whole files')
    .option('--defer-rollup', 'accepted for compatibility: an upload leaves no rollup to defer')
    .option('--json', 'print what was stored as JSON')
    .addHelpText('after', EXAMPLES)
    .action(async (reports: string[], { json, ...options }: Options) => {
      const { record } = await import('../../operations/record.ts');
      const recording = await record({ ...options, reports, cwd: process.cwd() });
      if (json) printJson(recording);
      for (const warning of recording.warnings) tell(warning, 'yellow');
      tell(summaryOf(recording));
    });
}

function summaryOf({ run_id, created, repo, branch, reports, counts }: Recording): string {
  if (!created) return `Already recorded as run ${run_id} of ${repo}; nothing new was stored.`;
  const outcomes = Object.entries(counts).map(([outcome, count]) => `${grouped(count)} ${outcome}`);
  const where = `${repo}${branch === null ? '' : ` on ${branch}`}`;
  return `Recorded run ${run_id} of ${where} from ${counted(reports.length, 'report')}: ${outcomes.join(', ')}.`;
}

function toShard(text: string): string {
  const [, index, count] = /^([1-9]\d*)\/([1-9]\d*)$/.exec(text) ?? [];
  if (!(Number(index) <= Number(count))) throw new InvalidArgumentError('Write it as 2/8, counting from 1.');
  return text;
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(Z|[+-]\d\d:?\d\d)$/;
const CLOCK_SKEW_MS = 5 * 60_000;

/** Runs are ordered by this, so a guessed zone or a time in the future would let the wrong result win. */
function toStart(text: string): Date {
  const [, day, time = '', zone] = ISO_TIME.exec(text.trim().toUpperCase()) ?? [];
  const start = new Date(`${day}T${time.replace(',', '.')}${zone}`);
  // Date would read 30 February as 2 March.
  if (Number.isNaN(start.getTime()) || !new Date(`${day}T00:00Z`).toISOString().startsWith(`${day}`)) {
    throw new InvalidArgumentError('Write a time with its zone, such as 2025-03-01T14:30:00Z.');
  }
  if (start.getTime() > Date.now() + CLOCK_SKEW_MS) {
    throw new InvalidArgumentError("It is in the future. Check its zone and this machine's clock.");
  }
  return start;
}
