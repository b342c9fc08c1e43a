// The options of the commands that judge failures.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { VERDICTS, type Verdict, WINDOW_DAYS } from '../model/triage.ts';
import { toCount, toCountWithin, toDays, toList, toName } from './values.ts';

const GROUP = 'Verdicts:';
const MINUTES_IN_A_DAY = 1440;

export function addGateOptions(command: Command): Command {
  return command
    .optionsGroup(GROUP)
    .option(
      '--fail-on <verdicts>',
      'exit 4 if a failure gets one, such as new_regression,unknown',
      toVerdicts,
    )
    .option('--respect-quarantine', 'the known failure of a test in quarantine fails nothing')
    .optionsGroup('Options:');
}

export function addTriageOptions(command: Command): Command {
  return addGateOptions(command)
    .optionsGroup(GROUP)
    .option('--verify', 'settle doubts by experiment: run a failure again, then on the base')
    .option('--rerun-unknown <n>', 'run an unknown failure again, up to this often', toCountWithin(0, 3))
    .option('--rerun-verdicts <verdicts>', 'what --rerun-unknown runs again (default: unknown)', toVerdicts)
    .option('--rerun-max-tests <n>', 'run at most this many failures again (default: 20)', toCount)
    .option('--rerun-timeout-minutes <n>', 'the time for all re-runs (default: 10)', toMinutes)
    .addOption(
      new Option('--known-flaky-source <commit>', 'whose known_flaky applies (default: base)').choices([
        'base',
        'head',
      ]),
    )
    .addOption(windowOption())
    .optionsGroup('Options:');
}

/** For a command that did not run the tests itself. */
export function addRerunArgOption(command: Command): Command {
  return command.addOption(
    new Option('--rerun-arg <arg>', 'an argument for the runner in a re-run; may be repeated')
      .argParser(toList)
      .helpGroup(GROUP),
  );
}

export function addCiRunOptions(command: Command, usualRun: string, usualAttempt: string): Command {
  return command
    .option('--ci-run-id <id>', `the CI run (default: ${usualRun})`, toName)
    .option('--run-attempt <n>', `which attempt of the CI run (default: ${usualAttempt})`, toCount);
}

export function windowOption(): Option {
  // An unset variable in a CI script arrives as an empty value.
  const toWindow = (text: string): number => (text === '' ? WINDOW_DAYS : toDays(text));
  return new Option('--window-days <n>', `how far back history counts; 0 for all (default: ${WINDOW_DAYS})`)
    .argParser(toWindow)
    .env('THRESHER_STATS_WINDOW_DAYS');
}

export function toVerdicts(text: string, earlier: readonly Verdict[] = []): Verdict[] {
  const verdicts = text.split(/[\s,]+/).flatMap((word) => {
    const verdict = VERDICTS.find((known) => known === word.toLowerCase().replaceAll('-', '_'));
    if (word && !verdict) throw new InvalidArgumentError(`"${word}" is none of ${VERDICTS.join(', ')}.`);
    return verdict ?? [];
  });
  // An unset variable in a CI script must not turn a gate off.
  if (verdicts.length === 0) throw new InvalidArgumentError(`Give some of ${VERDICTS.join(', ')}.`);
  return [...earlier, ...verdicts];
}

export function toMinutes(text: string): number {
  const minutes = /^\d+(?:\.\d+)?$/.test(text) ? Number(text) : 0;
  if (minutes > 0 && minutes <= MINUTES_IN_A_DAY) return minutes;
  throw new InvalidArgumentError(`Give a number above 0 and up to ${MINUTES_IN_A_DAY}, such as 10 or 0.5.`);
}
