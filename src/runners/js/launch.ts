import { unique } from '../../model/collections.ts';
import type { RunnerName } from './markers.ts';
import { isTaskRunner } from './programs.ts';
import { literal, runsTests, type Step, textsOf } from './steps.ts';

/** One way in which the repository starts a runner. */
export interface Launch {
  runner: RunnerName;
  step: Step;
  /** What the test script runs first. */
  before: Step[];
  /** The parts of the test script that are not run. */
  skipped: string[];
  /** Inferred from a config file or a dependency; no test script or override asks for it. */
  isGuess?: boolean;
  /** An override whose command we cannot see into. */
  isOpaque?: boolean;
  /** Stands for a whole test script. */
  script?: { name: string; steps: Step[] };
  leftOut?: string;
}

export function labelOf(step: Step): string {
  return textsOf(step).join(' ');
}

export function preparations(steps: readonly Step[]): Step[] {
  return steps.filter(({ purpose }) => purpose === 'unknown' || purpose === 'chore');
}

export function skippedIn(steps: readonly Step[]): string[] {
  return steps.flatMap((step) => {
    if (step.purpose === 'check') return [labelOf(step)];
    if (step.purpose === 'delegates' && isTaskRunner(textsOf(step)[0] ?? ''))
      return [`the tasks that \`${labelOf(step)}\` runs first`];
    return step.dropped ?? [];
  });
}

/** A launch for each step that runs tests. A program that follows the last of them may be a test too. */
export function launchesIn(steps: readonly Step[]): Launch[] {
  const last = steps.findLastIndex(runsTests);
  const skipped = unique(skippedIn(steps));
  if (last < 0) return [];
  return steps.flatMap((step, at): Launch[] => {
    const { purpose } = step;
    if (purpose === 'unknown') return at > last ? [{ runner: 'script', step, before: [], skipped }] : [];
    if (purpose === 'check' || purpose === 'chore' || purpose === 'delegates') return [];
    const runner = purpose === 'other tests' ? 'script' : purpose;
    return [{ runner, step, before: preparations(steps.slice(0, at)), skipped }];
  });
}

const PLAIN_COMMANDS = {
  jest: ['jest'],
  vitest: ['vitest'],
  node: ['node', '--test'],
  playwright: ['playwright', 'test'],
};

export function plainLaunch(runner: Exclude<RunnerName, 'script'>, dir: string): Launch {
  const step = { dir, env: {}, wrapper: [], words: PLAIN_COMMANDS[runner].map(literal), purpose: runner };
  return { runner, step, before: [], skipped: [] };
}
