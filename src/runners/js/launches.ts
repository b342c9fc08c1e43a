// Where, and how, the repository starts its JavaScript test runners.
import type { Checkout } from '../../checkout/checkout.ts';
import { once, unique } from '../../model/collections.ts';
import { ancestorsOf, childOf, isInside, parentOf, resolveFrom } from '../../model/paths.ts';
import type { Discovery } from '../runner.ts';
import { configuredLaunches, impliedLaunches, likelyTestFiles } from './guesses.ts';
import { type Launch, labelOf, launchesIn, preparations, skippedIn } from './launch.ts';
import { markersOf, type RunnerName } from './markers.ts';
import { applyOverrides } from './overrides.ts';
import { type Package, readPackage } from './packages.ts';
import { TEST_SCRIPT_NAME } from './programs.ts';
import { contextIn, runsTests, type Step, scriptSteps, textsOf, wholeScript } from './steps.ts';
import { isOwnPackage } from './workspaces.ts';

/** What a test script that runs its packages' scripts hands down to them. */
interface Delegation {
  names: string[];
  /** The folders that its words would name, as in `npm --prefix examples/shop test`. */
  dirs: string[];
  env: Record<string, string>;
  before: Step[];
  skipped: string[];
}

const launchesByDiscovery = new WeakMap<Discovery, Promise<Launch[]>>();

/** Outer folders come first. Without a name, those of every runner. */
export async function launchesOf(discovery: Discovery, runner?: RunnerName): Promise<Launch[]> {
  const launches = launchesByDiscovery.get(discovery) ?? findLaunches(discovery);
  launchesByDiscovery.set(discovery, launches);
  return (await launches).filter((launch) => !runner || launch.runner === runner);
}

async function findLaunches({ checkout, overrides }: Discovery): Promise<Launch[]> {
  const launches: Launch[] = [];
  const delegations = new Map<string, Delegation>();
  /** The folders that have a runner for their unit tests. */
  const served = new Set<string>();
  const testFiles = once(() => likelyTestFiles(checkout));

  for (const dir of unique(markersOf(checkout).map(parentOf)).sort()) {
    const isServed = ancestorsOf(dir).some((folder) => served.has(folder));
    // Such a config is a project of the outer runner, or one that the repository starts only by hand.
    if (isServed && !checkout.files.has(childOf(dir, 'package.json'))) continue;
    const inherited = ancestorsOf(dir).flatMap((folder) => delegations.get(folder) ?? [])[0];
    if (!inherited?.dirs.includes(dir) && !(await isOwnPackage(checkout, dir))) continue;
    const owner = readPackage(checkout, dir);
    const { name, steps } = testScript(checkout, owner, inherited);
    const delegation = delegationIn(steps);
    if (delegation) delegations.set(dir, delegation);

    const found = packageLaunches(checkout, owner, name, steps);
    if (found.length === 0 && !delegation && (!isServed || owner.dependencies.size > 0)) {
      const implied = impliedLaunches(checkout, owner, testFiles);
      found.push(...implied.filter(({ runner }) => !isServed || runner !== 'node'));
    }
    if (found.some(({ runner }) => runner !== 'playwright')) served.add(dir);
    for (const launch of found) {
      const before = [...(inherited?.before ?? []), ...launch.before];
      launches.push({ ...launch, before, skipped: [...(inherited?.skipped ?? []), ...launch.skipped] });
    }
  }
  for (const [dir, { names }] of delegations) {
    if (names.length > 0 && !launches.some(({ step }) => isInside(step.dir, dir)))
      launches.push(wholeLaunch(checkout, dir, 'test', []));
  }
  const hasMainRunner = launches.some(({ runner }) => runner !== 'playwright');
  for (const launch of launches) {
    if (launch.runner === 'playwright' && launch.isGuess && hasMainRunner) launch.leftOut = leftOut(launch);
  }
  return applyOverrides(checkout, withoutRepeats(launches), overrides).sort(
    (a, b) => Number(a.step.dir > b.step.dir) - Number(a.step.dir < b.step.dir),
  );
}

/** The scripts that the root's test script runs in this package, or else its own `test`. */
function testScript(
  checkout: Checkout,
  owner: Package,
  inherited?: Delegation,
): { name: string; steps: Step[] } {
  const context = contextIn(checkout, owner.dir, inherited?.env);
  const stepsOf = (name: string): Step[] =>
    owner.scripts.has(name) ? scriptSteps(context, owner, name) : [];
  const names = (inherited?.names ?? []).filter((name) => owner.scripts.has(name));
  const steps = names.flatMap(stepsOf);
  const [name] = names;
  const holdsTests = (names.length === 1 || steps.some(runsTests)) && !steps.every(isNoTest);
  return name && holdsTests ? { name, steps } : { name: 'test', steps: stepsOf('test') };
}

function isNoTest({ purpose }: Step): boolean {
  return purpose === 'check' || purpose === 'chore';
}

function delegationIn(steps: readonly Step[]): Delegation | undefined {
  const delegating = steps.filter(({ purpose }) => purpose === 'delegates');
  const last = delegating.at(-1);
  if (!last) return undefined;
  const words = delegating.flatMap(textsOf).map((word) => word.replace(/^--?\w+=/, ''));
  return {
    names: words.includes('pytest') ? [] : unique(words.filter((word) => TEST_SCRIPT_NAME.test(word))),
    dirs: words.flatMap((word) => resolveFrom(last.dir, word) ?? []),
    env: last.env,
    before: preparations(steps.slice(0, steps.indexOf(last))),
    skipped: skippedIn(steps),
  };
}

function packageLaunches(checkout: Checkout, owner: Package, name: string, steps: Step[]): Launch[] {
  const declared = launchesIn(steps);
  const configured = configuredLaunches(checkout, owner);
  const isWhole =
    declared.every(({ runner }) => runner === 'script') &&
    !steps.some(({ purpose }) => purpose === 'delegates') &&
    !steps.every(isNoTest);
  if (isWhole || owner.problem) {
    // A script that we cannot see into probably starts the configured runner itself.
    const others = configured.filter(({ runner }) => runner === 'playwright' || namesOtherRunner(steps));
    return [wholeLaunch(checkout, owner.dir, name, steps), ...others.map(asLeftOut)];
  }
  const others = configured.filter(({ runner }) => !declared.some((launch) => launch.runner === runner));
  const hasUnitRunner = declared.some(({ runner }) => runner !== 'playwright');
  return [...declared, ...(hasUnitRunner ? others.map(asLeftOut) : others)];
}

/** A script that could not be taken apart is a step such as `npm run test`, which names no runner. */
function namesOtherRunner(steps: readonly Step[]): boolean {
  return steps.some((step) => step.purpose === 'other tests' && textsOf(step)[1] !== 'run');
}

function wholeLaunch(checkout: Checkout, dir: string, name: string, steps: Step[]): Launch {
  const step = wholeScript(
    contextIn(checkout, dir),
    name,
    [],
    namesOtherRunner(steps) ? 'other tests' : 'unknown',
  );
  return { runner: 'script', step, before: [], skipped: [], script: { name, steps } };
}

function asLeftOut(launch: Launch): Launch {
  return { ...launch, leftOut: leftOut(launch) };
}

function leftOut({ runner, step }: Launch): string {
  const table = `name = "${runner}"${step.dir ? ` and dir = "${step.dir}"` : ''}`;
  return `the test script does not run it; a [[runner]] table with ${table} includes it`;
}

/** `cd web && npm test` leads to the same launch as web's own script. */
function withoutRepeats(launches: readonly Launch[]): Launch[] {
  const seen = new Set<string>();
  return launches.filter(({ runner, step, isGuess }) => {
    const place = JSON.stringify([runner, step.dir]);
    const key = JSON.stringify([place, labelOf(step), step.env]);
    const isNew = !seen.has(isGuess ? place : key);
    seen.add(key).add(place);
    return isNew;
  });
}
