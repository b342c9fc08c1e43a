import { type Command, InvalidArgumentError, Option } from 'commander';
import { EXIT } from '../../model/errors.ts';
import { shardLabel } from '../../model/schedule.ts';
import { counted, grouped } from '../../model/wording.ts';
import type { RecordReport, RecordRequest } from '../../operations/record/index.ts';
import { toShard } from '../schedule-options.ts';
import { tellShadow } from '../shadow.ts';
import { printJson, tell, warn } from '../terminal.ts';
import { addCiRunOptions, addRerunArgOption, addTriageOptions } from '../triage-options.ts';
import { timeIn, toName } from '../values.ts';
import { tellVerdicts } from '../verdicts.ts';
import { addServerOption, inWorkspace } from '../workspace.ts';

type Options = Omit<RecordRequest, 'reports'> & { json?: boolean };

const EXAMPLES = `
Examples:
  thresher record junit.xml
  thresher record '**/junit*.xml' --ci-run-id 1234 --variant ubuntu-py3.12 --base origin/main`;

export function registerRecord(program: Command): void {
  const command = program
    .command('record')
    .description('Store the results in JUnit XML reports as one run, and judge its failures')
    .argument('<reports...>', 'files, folders or quoted globs')
    .option('--repo <name>', "the repository's name (default: from the origin remote, or the folder)", toName)
    .option('--branch <name>', 'the branch that was tested (default: the current one)', toName)
    .option('--main', 'the default branch was tested as committed, so other branches may rely on this run')
    .option('--commit <ref>', 'the commit that was tested (default: HEAD)', toName)
    .option('--base <ref>', 'store the merge base with this ref as the start of the change', toName);
  addCiRunOptions(addServerOption(command), "GitHub's run or GitLab's pipeline", "GitHub's, or 1")
    .addOption(new Option('--variant <name>', 'the leg of a CI matrix').env('THRESHER_VARIANT'))
    .option('--shard <i/n>', "which part of the leg's tests this is", (text) => shardLabel(toShard(text)))
    .option('--started-at <time>', 'when the tests started, in ISO 8601 with a zone (default: now)', toStart)
    .option('--complete', 'every test that the change can affect ran to its end, in whole files')
    .option('--plan <file>', 'for a shadow run that `select --plan` chose on another machine', toName)
    .option('--defer-rollup', 'accepted for compatibility: `rollup` needs nothing deferred')
    .option('--json', 'print what was stored as JSON');
  addRerunArgOption(addTriageOptions(command))
    .addHelpText('after', EXAMPLES)
    .action(async (reports: string[], { json, ...options }: Options) => {
      const recording = await inWorkspace(async (workspace) =>
        (await import('../../operations/record/index.ts')).record(
          { ...options, reports, log: tell },
          workspace,
        ),
      );
      if (json) printJson(recording);
      warn(recording.warnings);
      tellVerdicts(recording);
      tellShadow(recording.shadow);
      tell(summaryOf(recording));
      process.exitCode = exitCodeOf(recording, options);
    });
}

/** With `--respect-quarantine` this step decides the job in place of the test step, unless `--fail-on` does. */
function exitCodeOf({ gate_failed, verdicts, problems }: RecordReport, options: Options): number {
  if (gate_failed) return EXIT.finding;
  const isRed = problems.length > 0 || verdicts.some(({ quarantined }) => !quarantined);
  return isRed && options.respectQuarantine && !options.failOn?.length ? EXIT.failed : EXIT.done;
}

function summaryOf({ run_id, created, repo, branch, reports, counts }: RecordReport): string {
  if (!created) return `Already recorded as run ${run_id} of ${repo}; nothing new was stored.`;
  const outcomes = Object.entries(counts).map(([outcome, count]) => `${grouped(count)} ${outcome}`);
  const where = `${repo}${branch === null ? '' : ` on ${branch}`}`;
  return `Recorded run ${run_id} of ${where} from ${counted(reports.length, 'report')}: ${outcomes.join(', ')}.`;
}

const CLOCK_SKEW_MS = 5 * 60_000;

/** Runs are ordered by this, so a guessed zone or a time in the future would let the wrong result win. */
function toStart(text: string): Date {
  const start = timeIn(text);
  if (!start) throw new InvalidArgumentError('Write a time with its zone, such as 2025-03-01T14:30:00Z.');
  if (start.getTime() > Date.now() + CLOCK_SKEW_MS) {
    throw new InvalidArgumentError("It is in the future. Check its zone and this machine's clock.");
  }
  return start;
}
