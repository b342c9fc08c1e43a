import type { Checkout } from '../../checkout/checkout.ts';
import type { RunnerOverride } from '../../model/config.ts';
import { usualLaunch } from './guesses.ts';
import { type Launch, launchesIn } from './launch.ts';
import type { RunnerName } from './markers.ts';
import { readPackage } from './packages.ts';
import { contextIn, lineSteps, literal, type Step, wholeScript } from './steps.ts';

const NAMES: readonly RunnerName[] = ['jest', 'vitest', 'node', 'playwright', 'script'];

export function applyOverrides(
  checkout: Checkout,
  detected: readonly Launch[],
  overrides: readonly RunnerOverride[],
): Launch[] {
  const own = overrides.flatMap((override) => {
    const runner = NAMES.find((name) => name === override.name);
    return runner ? [{ ...override, runner }] : [];
  });
  const isReplaced = ({ runner, step, script }: Launch): boolean =>
    own.some(
      (override) =>
        override.dir === step.dir &&
        // Naming a unit runner says what a script that we could not see into starts.
        (override.runner === runner ||
          (script && step.purpose === 'unknown' && override.enabled && override.runner !== 'playwright')),
    );
  const added = own
    .filter(({ enabled }) => enabled)
    .flatMap(({ runner, dir, command }) => {
      if (command) return commandLaunches(checkout, runner, dir, command);
      const same = detected.filter((launch) => launch.runner === runner && launch.step.dir === dir);
      if (same.length > 0) return same.map((launch) => ({ ...launch, isGuess: false, leftOut: undefined }));
      if (runner !== 'script') return usualLaunch(checkout, readPackage(checkout, dir), runner);
      return {
        runner,
        step: wholeScript(contextIn(checkout, dir), 'test', [], 'unknown'),
        before: [],
        skipped: [],
      };
    });
  return [...detected.filter((launch) => !isReplaced(launch)), ...added];
}

function commandLaunches(checkout: Checkout, runner: RunnerName, dir: string, command: string): Launch[] {
  const steps = lineSteps(contextIn(checkout, dir), command);
  const understood = launchesIn(steps ?? []).filter((launch) => launch.runner === runner);
  if (runner !== 'script' && understood.length > 0) return understood;
  // The runner's arguments are passed on to the end of the line.
  const line = runner === 'script' ? [command] : [`${command} "$@"`, 'sh'];
  const inShell: Step = {
    dir,
    env: {},
    wrapper: [],
    words: ['sh', '-c', ...line].map(literal),
    purpose: 'unknown',
  };
  const [only] = steps ?? [];
  const step = only && steps?.length === 1 ? only : inShell;
  return [{ runner, step, before: [], skipped: [], isOpaque: true }];
}
