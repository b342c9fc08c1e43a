// What all JavaScript runners do alike to get from launches to suites.
import type { Checkout } from '../../checkout/checkout.ts';
import { unique } from '../../model/collections.ts';
import { ancestorsOf, isInside } from '../../model/paths.ts';
import { type Suite, type TestGroup, testsOf } from '../../model/suite.ts';
import { listed } from '../../model/wording.ts';
import type { Discovery } from '../runner.ts';
import { type Details, detailsOf } from './details.ts';
import { type Launch, labelOf } from './launch.ts';
import { launchesOf } from './launches.ts';
import type { RunnerName } from './markers.ts';
import { packageAround } from './packages.ts';
import { preloadsOf } from './preloads.ts';
import { commandOf, type Start, startOf } from './start.ts';

/** What a runner's configuration says. Plain data, so it can be cached. */
export interface Description {
  groups: TestGroup[];
  configFiles: string[];
  toolPackages: string[];
  /** The arguments that the runner takes for test filters. */
  filters: string[];
  /** Options that undo what the config says about watching. */
  addedOptions?: string[];
  /** The root folders of the runner's projects. */
  projectDirs: string[];
  doubt?: string;
  /** Whatever else the runner keeps in `details`. */
  details?: object;
}

export interface Place {
  discovery: Discovery;
  launch: Launch;
  start: Start;
  packageEnv: Record<string, string>;
}

export interface Finder {
  runner: RunnerName;
  toolPackages: string[];
  /** The script's arguments, less those that would watch or leave tests out by a rule of their own. */
  argsOf(start: Start, launch: Launch): string[];
  describe(place: Place): Promise<Description>;
  /** The arguments less the filters. */
  optionsOf(args: string[], filters: string[]): string[];
  additions?: Pick<Suite, 'reachesEverything'> & { env: Record<string, string> };
}

export function undescribed(doubt?: string): Description {
  return { groups: [], configFiles: [], toolPackages: [], filters: [], projectDirs: [], doubt };
}

export async function findSuitesWith(discovery: Discovery, finder: Finder): Promise<Suite[]> {
  const { checkout } = discovery;
  const declaredDirs = new Set(
    (await launchesOf(discovery)).filter(({ isGuess }) => !isGuess).map(({ step }) => step.dir),
  );
  const found: { suite: Suite; projectDirs: string[] }[] = [];
  for (const launch of await launchesOf(discovery, finder.runner)) {
    const { dir } = launch.step;
    const outers = found.filter(({ suite }) => suite.dir !== dir && isInside(dir, suite.dir));
    const taken = new Set(
      outers.flatMap(({ suite }) => testsOf(suite).filter((test) => isInside(test, dir))),
    );
    const isProject = outers.some(({ projectDirs }) => projectDirs.includes(dir));
    if (taken.size > 0 && isProject && launch.isGuess) continue;

    const given = await startOf(checkout, launch);
    const start = { ...given, args: finder.argsOf(given, launch) };
    const place = { discovery, launch, start, packageEnv: packageEnvOf(checkout, dir) };
    const isAsked = !start.unavailable && !launch.leftOut;
    const description = isAsked ? await finder.describe(place) : undescribed();
    const suite = toSuite(place, finder, description);
    // A package with a test script of its own knows better than a guess from above it.
    const isClaimed = (test: string): boolean =>
      ancestorsOf(test).some((folder) => folder.length > dir.length && declaredDirs.has(folder));
    if (taken.size > 0 || launch.isGuess)
      leaveOut(suite, (test) => taken.has(test) || (!!launch.isGuess && isClaimed(test)));
    if (!isAsked || suite.doubt || suite.groups.length > 0)
      found.push({ suite, projectDirs: description.projectDirs });
  }
  return found.map(({ suite }) => suite);
}

function toSuite(
  { discovery, launch, start, packageEnv }: Place,
  finder: Finder,
  description: Description,
): Suite {
  const { checkout } = discovery;
  const { step, before, skipped, leftOut } = launch;
  const { addedOptions = [] } = description;
  const preloads = preloadsOf(checkout, step, start);
  const groups = description.groups
    .filter(({ tests }) => tests.length > 0)
    .map((group) => ({ ...group, imports: preloads.applyTo(group.imports) }));
  const build = before.find(({ purpose }) => purpose === 'unknown');
  const details: Details = {
    before: before.map((earlier) => commandOf(checkout, earlier)),
    whole: [...start.program, ...start.args, ...addedOptions],
    programLength: start.program.length,
    packageEnv,
    ...description.details,
  };
  const ignored = groups.flatMap(({ tests }) => tests.filter((test) => !checkout.files.has(test)));
  const mayBeBuilt = build && groups.length === 0 && !leftOut && !start.unavailable;
  return {
    runner: finder.runner,
    language: 'js',
    dir: step.dir,
    command: [...start.program, ...finder.optionsOf(start.args, description.filters), ...addedOptions],
    env: { ...finder.additions?.env, ...step.env },
    groups,
    configFiles: unique([...description.configFiles, ...preloads.files]),
    toolPackages: unique([...finder.toolPackages, ...description.toolPackages, ...preloads.packages]),
    doubt:
      description.doubt ??
      (ignored.length > 0 ? `git ignores some of its test files (${listed(unique(ignored))})` : undefined) ??
      (mayBeBuilt ? `its test files may be made by \`${labelOf(build)}\`` : undefined),
    unavailable: start.unavailable,
    leftOut,
    reachesEverything:
      finder.additions?.reachesEverything ??
      (build && `the test script runs \`${labelOf(build)}\` first, and imports do not show what that reads`),
    ...(skipped.length > 0 && { skippedSteps: skipped }),
    details,
  };
}

/** The runner's own search would find these again, so from now on the others must be named. */
function leaveOut(suite: Suite, isOthers: (test: string) => boolean): void {
  if (suite.doubt || !testsOf(suite).some(isOthers)) return;
  suite.groups = suite.groups
    .map((group) => ({ ...group, tests: group.tests.filter((test) => !isOthers(test)) }))
    .filter(({ tests }) => tests.length > 0);
  detailsOf(suite).whole = undefined;
}

export function packageEnvOf(checkout: Checkout, dir: string): Record<string, string> {
  const { name, version } = packageAround(checkout, dir).manifest;
  return {
    npm_lifecycle_event: 'test',
    ...(typeof name === 'string' && { npm_package_name: name }),
    ...(typeof version === 'string' && { npm_package_version: version }),
  };
}
