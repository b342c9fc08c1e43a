import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import { upFrom } from '../../model/paths.ts';
import type { Suite } from '../../model/suite.ts';
import type { Details } from '../js/details.ts';
import { type Launch, labelOf } from '../js/launch.ts';
import { launchesOf } from '../js/launches.ts';
import { installAdvice, packageAround, usesPlugAndPlay } from '../js/packages.ts';
import { commandOf } from '../js/start.ts';
import { textsOf } from '../js/steps.ts';
import { packageEnvOf } from '../js/suites.ts';
import type { Discovery } from '../runner.ts';

export interface ScriptDetails extends Details {
  /** Of its one result. */
  name: string;
}

export async function findSuites(discovery: Discovery): Promise<Suite[]> {
  return (await launchesOf(discovery, 'script')).map((launch) => toSuite(discovery.checkout, launch));
}

function toSuite(checkout: Checkout, launch: Launch): Suite {
  const { step, before, skipped, script } = launch;
  const { dir } = step;
  const { argv } = commandOf(checkout, step);
  const last = (script?.steps ?? [step]).at(-1);
  // Angular's runner watches unless it is told not to, even in CI.
  if (last && labelOf(last).startsWith('ng test') && !labelOf(last).includes('watch'))
    argv.push(...(argv[0] === 'npm' ? ['--'] : []), '--watch=false');
  const details: ScriptDetails = {
    before: before.map((earlier) => commandOf(checkout, earlier)),
    whole: argv,
    programLength: argv.length,
    packageEnv: packageEnvOf(checkout, dir),
    name: script?.name ?? labelOf(step),
  };
  return {
    runner: 'script',
    language: 'js',
    dir,
    command: argv,
    // Runners that watch by default run once in CI.
    env: { CI: 'true', ...step.env },
    groups: [],
    configFiles: [],
    toolPackages: [],
    doubt: `thresher cannot tell which tests \`${labelOf(step)}\` runs; if it starts Jest, Vitest or node:test, name that in a [[runner]] table`,
    isOpaque: true,
    unavailable: obstacle(checkout, launch),
    ...(skipped.length > 0 && { skippedSteps: skipped }),
    details,
  };
}

function obstacle(checkout: Checkout, { step, script, isOpaque }: Launch): string | undefined {
  const { dir } = step;
  const { problem, dependencies, scripts } = packageAround(checkout, dir);
  if (isOpaque) return undefined;
  if (problem) return `${problem}: mend it`;
  const lines = [
    script && scripts.get(script.name),
    ...(script?.steps ?? [step]).map((part) => textsOf(part).join(' ')),
  ];
  if (lines.some((line) => /\s--watch(?:All)?(?:=true)?(?=$|\s+(?!false))/.test(line ?? '')))
    return 'its test script watches and never ends: give a command that ends in a [[runner]] table with name = "script"';
  const isInstalled =
    usesPlugAndPlay(checkout, dir) ||
    upFrom(dir).some((folder) => existsSync(join(checkout.root, folder, 'node_modules')));
  return dependencies.size === 0 || isInstalled
    ? undefined
    : `its packages are not installed: ${installAdvice(checkout, dir)}`;
}
