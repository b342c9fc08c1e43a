import { messageOf } from '../../model/errors.ts';
import { ancestorsOf, baseName, childOf, isInside, parentOf } from '../../model/paths.ts';
import type { Suite } from '../../model/suite.ts';
import { isTestSide } from '../../model/test-side.ts';
import { pathOfClass } from '../java/details.ts';
import { guessTests, hasTests } from '../java/guesses.ts';
import { describeModules } from '../java/suite.ts';
import { type Place, placesOf, stampOfProgram, wrapperOr } from '../places.ts';
import type { Discovery } from '../runner.ts';
import type { MavenDetails } from './commands.ts';
import { modulesBuiltBy } from './projects.ts';
import { Poms } from './reactor.ts';

const SETTINGS = ['maven.config', 'jvm.config', 'extensions.xml', 'wrapper/maven-wrapper.properties'].map(
  (name) => `.mvn/${name}`,
);

/** Each POM that no other aggregates starts a suite, unless it is a sample. */
export async function findSuites(discovery: Discovery, markers: readonly string[]): Promise<Suite[]> {
  const poms = new Poms(discovery.checkout);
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
  const detected = roots.filter((path) => !taken.has(path)).map(parentOf);
  return placesOf(discovery, 'maven', detected)
    .map((place) => ({ place, suite: toSuite(discovery, poms, place) }))
    .filter(
      ({ place, suite }) =>
        suite.groups.length > 0 ||
        (suite.doubt !== undefined && (place.isNamed || hasTests(discovery, place.dir))),
    )
    .map(({ suite }) => suite);
}

function toSuite(discovery: Discovery, poms: Poms, { dir, env, argv }: Place): Suite {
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
    const reactor = poms.reactorOf(childOf(dir, 'pom.xml'));
    const { surefire } = reactor;
    const built = modulesBuiltBy(command, reactor);
    const [modules, unclear] = typeof built === 'string' ? [reactor.modules, built] : [built];
    const described = describeModules(
      discovery,
      modules,
      (module, classPath) => surefire.get(module)?.runs(classPath) === true,
    );
    const filtersIn = new Map([...surefire].map(([module, filters]) => [module.dir, filters]));
    const details: MavenDetails = {
      ...described.details,
      nameable: Object.entries(described.details.tests).flatMap(([file, test]) =>
        test.classes.every((name) => filtersIn.get(test.dir)?.surelyRuns(pathOfClass(name))) ? file : [],
      ),
      hasExcludes: [...surefire.values()].some(({ hasExcludes }) => hasExcludes),
    };
    const isThere = stampOfProgram(command[0] ?? '', `${discovery.checkout.root}/${dir}`) !== undefined;
    const hasFailsafe = [...surefire.values()].some((one) => one.hasFailsafe);
    const doubt = isThere
      ? (unclear ?? doubtAbout(command, hasFailsafe))
      : `\`${command[0]}\` was not found. Install Maven, or put it on the PATH`;
    // Maven reads the POMs of the modules that it leaves out, too.
    const unbuilt = reactor.modules.filter((module) => !modules.includes(module));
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
