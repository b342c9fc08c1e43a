import { join } from 'node:path';
import { unique } from '../../model/collections.ts';
import { ancestorsOf, baseName, childOf, isInside, parentOf } from '../../model/paths.ts';
import type { Suite } from '../../model/suite.ts';
import { isTestSide } from '../../model/test-side.ts';
import { digest } from '../../system/files.ts';
import { guessTests, hasTests } from '../java/guesses.ts';
import { jdkStamp } from '../java/jdk.ts';
import { describeModules } from '../java/suite.ts';
import { type Place, placesOf, stampOfProgram, wrapperOr } from '../places.ts';
import type { Discovery } from '../runner.ts';
import type { GradleDetails } from './commands.ts';
import { askGradle, type Model } from './model.ts';

const SCRIPT = /\.gradle(?:\.kts)?$|(?:^|\/)gradle\.properties$|\.versions\.toml$/;

/** Each settings file that no other lies above starts a suite, and so does a build file on its own. */
export async function findSuites(discovery: Discovery, markers: readonly string[]): Promise<Suite[]> {
  const folders = new Set(
    markers.filter((path) => !isTestSide(path) && !path.includes('node_modules/')).map(parentOf),
  );
  const isRoot = (dir: string): boolean =>
    !ancestorsOf(dir).some((above) => folders.has(above)) &&
    !discovery.checkout.files.has(childOf(dir, 'pom.xml'));
  const detected = [...folders].filter((dir) => isRoot(dir) && hasTests(discovery, dir));
  return (
    await Promise.all(placesOf(discovery, 'gradle', detected).map((place) => toSuite(discovery, place)))
  ).flat();
}

async function toSuite(discovery: Discovery, { dir, env, argv, isNamed }: Place): Promise<Suite[]> {
  const { checkout, tree, remember } = discovery;
  const launcher = argv?.filter((word) => word !== 'test') ?? wrapperOr('gradle', 'gradlew', discovery, dir);
  const suite: Suite = {
    runner: 'gradle',
    language: 'java',
    dir,
    command: launcher,
    env,
    groups: [],
    configFiles: [],
    toolPackages: [],
  };
  const guessed = (): Suite => ({ ...suite, ...guessTests(discovery, dir, 'build') });
  if (baseName(dir) === 'android' && !isNamed)
    return [
      { ...guessed(), leftOut: 'it is the Android part of an app. Name it in a [[runner]] table to run it' },
    ];
  const stamp = stampOfProgram(launcher[0] ?? '', join(checkout.root, dir));
  if (!stamp)
    return [
      { ...guessed(), doubt: `\`${launcher[0]}\` was not found. Install Gradle, or put it on the PATH` },
    ];

  const under = (folders: readonly string[]): string[] => folders.flatMap((folder) => tree().under(folder));
  const logic = under(['buildSrc', 'build-logic', 'gradle'].map((name) => childOf(dir, name)));
  const scripts = tree()
    .under(dir)
    .filter((path) => SCRIPT.test(path) && !/(?:^|\/)src\/\w+\/resources\//.test(path));
  // A build may include one above it, whose files are then not all build logic.
  const includedIn = (model: Model): string[] =>
    under(model.included.filter((folder) => !isInside(dir, folder)));
  const ids = [...scripts, ...logic].map((path) => [path, checkout.files.get(path)]);
  const model = await remember(
    digest(JSON.stringify(['gradle', dir, stamp, launcher, env, jdkStamp(), ids])),
    async () => {
      const value = await askGradle(discovery, dir, launcher, env);
      return { value, inputs: typeof value === 'string' ? undefined : includedIn(value) };
    },
    false,
  );
  if (typeof model === 'string') return [{ ...guessed(), doubt: model }];
  const { modules, version, doubt } = model;
  if (doubt) return [{ ...guessed(), doubt }];

  const described = describeModules(discovery, modules, ({ reportsDir }) => reportsDir !== undefined);
  const owned = new Set(modules.flatMap(({ buildFiles }) => buildFiles));
  const configFiles = unique([
    ...['settings.gradle', 'settings.gradle.kts', 'gradlew', 'gradle/libs.versions.toml'].map((name) =>
      childOf(dir, name),
    ),
    ...scripts.filter((path) => !owned.has(path)),
    ...logic,
    ...includedIn(model),
  ]);
  const details: GradleDetails = { ...described.details, version };
  return described.groups.length > 0 ? [{ ...suite, ...described, details, configFiles }] : [];
}
