// Runners that a package is set up for, though its test script does not start them.
import type { Checkout } from '../../checkout/checkout.ts';
import { baseName, isInside, parentOf } from '../../model/paths.ts';
import { type Launch, launchesIn, plainLaunch } from './launch.ts';
import { markersOf } from './markers.ts';
import type { Package } from './packages.ts';
import { contextIn, scriptSteps } from './steps.ts';

type Guessable = 'vitest' | 'jest' | 'node' | 'playwright';

const UNIT_SCRIPTS = ['test:unit', 'unit', 'tests', 'test:run', 'test:ci'];
const USUAL_SCRIPTS: Record<Guessable, string[]> = {
  vitest: [...UNIT_SCRIPTS, 'vitest', 'test:vitest'],
  jest: [...UNIT_SCRIPTS, 'jest', 'test:jest'],
  node: UNIT_SCRIPTS,
  playwright: ['test:e2e', 'e2e', 'playwright', 'test:playwright'],
};
const RUNNERS = Object.keys(USUAL_SCRIPTS) as Guessable[];
const TEST_FILE = /(?:[._-](?:test|spec)|(?:^|\/)(?:__tests__|test)\/.*)\.[cm]?[jt]sx?$/;

/** The runner as the package's usual script for it starts it, or else with no arguments. */
export function usualLaunch(checkout: Checkout, owner: Package, runner: Guessable): Launch {
  return scriptedLaunch(checkout, owner, runner) ?? plainLaunch(runner, owner.dir);
}

function scriptedLaunch(checkout: Checkout, owner: Package, runner: Guessable): Launch | undefined {
  return USUAL_SCRIPTS[runner]
    .filter((name) => owner.scripts.has(name))
    .flatMap((name) => launchesIn(scriptSteps(contextIn(checkout, owner.dir), owner, name)))
    .find((launch) => launch.runner === runner);
}

export function configuredLaunches(checkout: Checkout, owner: Package): Launch[] {
  const configs = markersOf(checkout).filter((path) => parentOf(path) === owner.dir);
  return RUNNERS.flatMap((runner) => {
    const hasConfig =
      configs.some((path) => baseName(path).startsWith(`${runner}.`)) ||
      (runner === 'jest' && owner.manifest.jest !== undefined);
    const launch = scriptedLaunch(checkout, owner, runner) ?? (hasConfig && plainLaunch(runner, owner.dir));
    return launch ? { ...launch, isGuess: true } : [];
  });
}

/** For a package with no script and no config: what it depends on, or what its tests import. */
export function impliedLaunches(checkout: Checkout, owner: Package, testFiles: () => string[]): Launch[] {
  const tests = testFiles().filter((path) => isInside(path, owner.dir));
  if (tests.length === 0) return [];
  const usesNodeTest = (path: string): boolean => /['"]node:test['"]/.test(checkout.read(path) ?? '');
  const runner =
    (['vitest', 'jest'] as const).find((name) => owner.dependencies.has(name)) ??
    (tests.slice(0, 3).some(usesNodeTest) ? 'node' : undefined) ??
    (owner.dependencies.has('@playwright/test') ? 'playwright' : undefined);
  return runner ? [{ ...plainLaunch(runner, owner.dir), isGuess: true }] : [];
}

export function likelyTestFiles({ files }: Checkout): string[] {
  return [...files.keys()].filter((path) => TEST_FILE.test(path));
}
