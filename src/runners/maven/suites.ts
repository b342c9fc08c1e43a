import { messageOf } from '../../model/errors.ts';
import { ancestorsOf, baseName, childOf, isInside, parentOf } from '../../model/paths.ts';
import type { Suite } from '../../model/suite.ts';
import { isTestSide } from '../../model/test-side.ts';
import { type JvmModule, pathOfClass } from '../java/details.ts';
import { guessTests, hasTests } from '../java/guesses.ts';
import { describeModules } from '../java/suite.ts';
import { type Place, placesOf, stampOfProgram, wrapperOr } from '../places.ts';
import type { Discovery } from '../runner.ts';
import type { MavenDetails } from './commands.ts';
import { modulesBuiltBy } from './projects.ts';
import { type MavenModule, Poms } from './reactor.ts';
import { type ClassFilter, classFilterOf } from './surefire.ts';

const SETTINGS = ['maven.config', 'jvm.config', 'extensions.xml', 'wrapper/maven-wrapper.properties'].map(
  (name) => `.mvn/${name}`,
);

export async function findSuites(discovery: Discovery, markers: readonly string[]): Promise<Suite[]> {
  const poms = new Poms(discovery.checkout);
  // The list of paths that `remember` watches leaves out folders that look generated, and a POM may lie in one.
  const remember = <Value>(key: string, read: () => Value): Promise<Value> =>
    discovery.remember(JSON.stringify(['maven', key, markers]), async () => ({
      value: read(),
      inputs: [...poms.paths],
    }));
  const detected = await remember('roots', () => findRoots(discovery, poms, markers).map(parentOf));
  const suites: Suite[] = [];
  for (const place of placesOf(discovery, 'maven', detected)) {
    const root = childOf(place.dir, 'pom.xml');
    const suite = await toSuite(discovery, place, () => remember(root, () => poms.reactorOf(root)));
    const mayHaveTests = suite.doubt !== undefined && (place.isNamed || hasTests(discovery, place.dir));
    if (suite.groups.length > 0 || mayHaveTests) suites.push(suite);
  }
  return suites;
}

/** Each POM that no other aggregates starts a suite, unless it is a sample. */
function findRoots(discovery: Discovery, poms: Poms, markers: readonly string[]): string[] {
  const roots: string[] = [];
  const taken = new Set<string>();
  const isSample = (path: string): boolean =>
    isTestSide(path) ||
    ancestorsOf(path).some(
      (folder) =>
        /^(?:src|target)$/.test(baseName(folder)) &&
        discovery.checkout.files.has(childOf(parentOf(folder), 'pom.xml')),
    );
  const candidates = markers.filter((path) => !isSample(path));
  for (const path of candidates.sort((one, other) => one.length - other.length)) {
    if (taken.has(path)) continue;
    roots.push(path);
    try {
      for (const module of poms.aggregatedBy(path).keys()) if (module !== path) taken.add(module);
    } catch {
      // Its suite runs whole, and that is likely to cover those below it.
      for (const other of candidates) if (other !== path && isInside(other, parentOf(path))) taken.add(other);
    }
  }
  return roots.filter((path) => !taken.has(path));
}

async function toSuite(
  discovery: Discovery,
  { dir, env, argv }: Place,
  readReactor: () => Promise<MavenModule[]>,
): Promise<Suite> {
  const command = argv ?? [...wrapperOr('mvn', 'mvnw', discovery, dir), '-B', 'test'];
  const suite = {
    runner: 'maven',
    language: 'java',
    dir,
    command,
    env,
    configFiles: [...SETTINGS, 'mvnw'].map((name) => childOf(dir, name)),
    toolPackages: [],
  } satisfies Partial<Suite>;
  try {
    const reactor = await readReactor();
    const built = modulesBuiltBy(command, reactor);
    const [modules, unclear] = typeof built === 'string' ? [reactor, built] : [built];
    const filters = new Map<JvmModule, ClassFilter>(
      reactor.map((module) => [module, classFilterOf(module.surefire)]),
    );
    const described = describeModules(
      discovery,
      modules,
      (module, classPath) => filters.get(module)?.runs(classPath) === true,
    );
    const filtersIn = new Map([...filters].map(([module, filter]) => [module.dir, filter]));
    const details: MavenDetails = {
      ...described.details,
      nameable: Object.entries(described.details.tests).flatMap(([file, test]) =>
        test.classes.every((name) => filtersIn.get(test.dir)?.surelyRuns(pathOfClass(name))) ? file : [],
      ),
      hasExcludes: reactor.some(({ surefire }) => surefire.hasExcludes),
    };
    const isThere = stampOfProgram(command[0] ?? '', `${discovery.checkout.root}/${dir}`) !== undefined;
    const hasFailsafe = reactor.some(({ surefire }) => surefire.hasFailsafe);
    const doubt = isThere
      ? (unclear ?? doubtAbout(command, hasFailsafe))
      : `\`${command[0]}\` was not found. Install Maven, or put it on the PATH`;
    // Maven reads the POMs of the modules that it leaves out, too.
    const unbuilt = reactor.filter((module) => !modules.includes(module));
    const configFiles = [
      ...suite.configFiles,
      ...unbuilt.flatMap(({ buildFiles }) => buildFiles.slice(0, 1)),
    ];
    return { ...suite, ...described, configFiles, details, doubt };
  } catch (error) {
    return { ...suite, ...guessTests(discovery, dir, 'target'), doubt: messageOf(error) };
  }
}

function doubtAbout(command: readonly string[], hasFailsafe: boolean): string | undefined {
  const narrowing = command.find((word) => /^(?:-f|--file|-Dtest)(?:=|$)/.test(word));
  if (narrowing) return `its command has ${narrowing}, and so runs other tests than its POMs name`;
  const phase = command.find((word) => /^(?:integration-test|verify|install|deploy)$/.test(word));
  return phase && hasFailsafe
    ? `\`${phase}\` runs Failsafe's tests too, and those are not selected`
    : undefined;
}
