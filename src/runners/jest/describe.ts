import { join, resolve } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import { nearestTsconfig, readTsconfig } from '../../languages/js/tsconfig.ts';
import { unique } from '../../model/collections.ts';
import { baseName, childOf, parentOf, upFrom } from '../../model/paths.ts';
import { askIn, placeProbe, readAnswer, startQuietly, unanswered } from '../js/ask.ts';
import { insideRepository, sortModules } from '../js/modules.ts';
import { valuesOf, withoutOptions } from '../js/options.ts';
import type { Description, Place } from '../js/suites.ts';
import type { Answer } from '../runner.ts';
import type { JestDetails, Reporter } from './commands.ts';
import type { Listing, ProjectConfig, ShownConfig } from './config.ts';
import { importSettings } from './imports.ts';

const CONFIG_NAMES = ['js', 'ts', 'mjs', 'mts', 'cjs', 'cts', 'json'].map(
  (ending) => `jest.config.${ending}`,
);
const COMPILER_CONFIG =
  /^(?:babel\.config\.\w+|\.babelrc(?:\.\w+)?|\.swcrc|\.browserslistrc|(?:craco|next)\.config\.\w+|jest[.-]preset\.\w+)$/;
const DEFAULT_SEQUENCER = /[\\/]@jest[\\/]test-sequencer[\\/]/;

export function describe(place: Place): Promise<Answer<Description>> {
  const { program, args } = place.start;
  return askIn(async (folder) => {
    const listOptions = [
      ...withoutOptions(args, /^--watch(?:All|man)$/, /^--(?:test-?sequencer|cache-?directory)$/i),
      ...['--listTests', '--all', '--watchAll=false', '--watchman=false'],
      `--testSequencer=${placeProbe('jest/list.cjs', folder)}`,
      // The config may keep Jest's cache in the checkout.
      `--cacheDirectory=${join(folder, 'cache')}`,
    ];
    const [shown, listed] = await Promise.all([
      startQuietly(place, [...program, ...args, '--showConfig']),
      startQuietly(place, [...program, ...listOptions]),
    ]);
    // A config may print things of its own.
    const json = /^\{\r?\n {2}"configs": [\s\S]*^\}/m.exec(shown.stdout.toString())?.[0];
    if (!json) throw unanswered(shown);
    const value = interpret(place, JSON.parse(json) as ShownConfig, readAnswer<Listing>(folder, listed));
    return { value, inputs: value.configFiles };
  });
}

function interpret({ discovery, launch, start }: Place, shown: ShownConfig, listing: Listing): Description {
  const { checkout } = discovery;
  const { root } = checkout;
  const { dir } = launch.step;
  const { globalConfig: global, configs } = shown;
  const reporters = global.reporters?.map(
    (entry): Reporter => (typeof entry === 'string' ? [entry, {}] : entry),
  );
  const projectDirs = insideRepository(
    root,
    configs.map(({ rootDir }) => rootDir),
  );
  const given = valuesOf(start.args, /^(?:-c|--config)$/).filter((value) => !value.startsWith('{'));
  const projects = (global.projects ?? []).filter((project) => typeof project === 'string');
  const places = insideRepository(root, [
    ...[...given, ...projects].map((path) => resolve(root, dir, path)),
    global.rootDir,
  ]);
  const folders = unique([dir, ...projectDirs, ...places.filter((path) => !checkout.files.has(path))]);
  const shared = sortModules(root, [
    ...[
      global.globalSetup,
      global.globalTeardown,
      global.testSequencer,
      global.testResultsProcessor,
      global.filter,
    ],
    ...(reporters ?? []).map(([name]) => name),
    ...listing.loaded,
  ]);
  const compilerConfigs = [...checkout.files.keys()].filter((path) => COMPILER_CONFIG.test(baseName(path)));
  const tsconfigs = insideRepository(
    root,
    listing.projects.flatMap((project) => project.tsconfigs),
  );
  const around = new Set(folders.flatMap(upFrom));
  const configFiles = [
    ...places.filter((path) => checkout.files.has(path)),
    ...folders.flatMap((folder) => CONFIG_NAMES.map((name) => childOf(folder, name))),
    ...shared.files,
    ...compilerConfigs.filter((path) => around.has(parentOf(path))),
    ...tsconfigs.flatMap((path) => readTsconfig(checkout, path).files),
    ...projectDirs.flatMap((folder) => nearestTsconfig(checkout, folder).files),
  ].filter((path) => baseName(path) !== 'package.json');

  const overrides = [
    ...(global.watch || global.watchAll ? ['--watchAll=false'] : []),
    ...(global.onlyChanged ? ['--all'] : []),
  ];
  const details: JestDetails = {
    hasThresholds: global.coverageThreshold !== undefined,
    reporters,
    sequencer: DEFAULT_SEQUENCER.test(global.testSequencer ?? '') ? global.testSequencer : undefined,
  };
  return {
    groups: listing.projects.map((project) => ({
      tests: insideRepository(root, project.tests).sort(),
      setupFiles: modulesOf(checkout, project.config).files,
      untracedFiles: sortModules(root, outsideSandbox(project.config)).files,
      imports: importSettings(checkout, project, configFiles),
    })),
    configFiles: unique(configFiles),
    toolPackages: unique([
      ...shared.packages,
      ...configs.flatMap((config) => modulesOf(checkout, config).packages),
    ]),
    filters: global.nonFlagArgs ?? [],
    addedOptions: overrides,
    projectDirs,
    details,
  };
}

function modulesOf({ root }: Checkout, config: ProjectConfig): ReturnType<typeof sortModules> {
  return sortModules(root, [
    ...config.setupFiles,
    ...config.setupFilesAfterEnv,
    ...config.snapshotSerializers,
    ...outsideSandbox(config),
  ]);
}

function outsideSandbox(config: ProjectConfig): (string | null | undefined)[] {
  return [
    ...(config.transform ?? []).map(([, path]) => path),
    ...[config.testEnvironment, config.testRunner, config.runner, config.resolver, config.snapshotResolver],
    ...[config.globalSetup, config.globalTeardown],
  ];
}
