import { resolve } from 'node:path';
import picomatch from 'picomatch';
import type { Checkout } from '../../checkout/checkout.ts';
import { nearestTsconfig, readTsconfig } from '../../languages/js/tsconfig.ts';
import { unique } from '../../model/collections.ts';
import { baseName, childOf, parentOf } from '../../model/paths.ts';
import type { TestGroup } from '../../model/suite.ts';
import { askIn, placeProbe, readAnswer, startQuietly } from '../js/ask.ts';
import { insideRepository, sortModules, workspaceFiles } from '../js/modules.ts';
import type { Place } from '../js/suites.ts';
import type { Answer } from '../runner.ts';
import type { VitestDetails } from './commands.ts';
import type { ListedProject, Listing } from './config.ts';
import { importSettings } from './imports.ts';
import type { VitestDescription } from './suites.ts';

const CONFIG_NAMES = ['vitest.config', 'vite.config'].flatMap((stem) =>
  ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'].map((ending) => `${stem}.${ending}`),
);
const NEIGHBOUR =
  /^(?:vitest\.(?:workspace|projects)|(?:postcss|svelte|babel|tailwind)\.config)\.\w+$|^\.(?:postcssrc|babelrc|swcrc)/;
/** Vitest's own triggers. Manifests are compared by key, and configs are listed by name. */
const DEFAULT_TRIGGER =
  /^\*\*\/(?:package\.json|\{vitest,vite\}\.config\.\*|vite(?:st)?\.config\.\*)(?:\/\*\*)?$/;

export function describe(place: Place): Promise<Answer<VitestDescription>> {
  const { node, args } = place.start;
  return askIn(async (folder) => {
    const outcome = await startQuietly(place, [...node, placeProbe('vitest/list.mjs', folder), ...args]);
    const listing = readAnswer<Listing>(folder, outcome);
    const value = interpret(place, listing);
    const triggered = triggeredFiles(place.discovery.checkout, listing.triggers);
    return {
      value: { ...value, configFiles: unique([...value.configFiles, ...triggered]) },
      inputs: value.configFiles,
    };
  });
}

function interpret({ discovery, launch, start }: Place, listing: Listing): VitestDescription {
  const { checkout } = discovery;
  const { root } = checkout;
  const { dir } = launch.step;
  const { projects } = listing;
  const shared = sortModules(root, listing.shared);
  const projectDirs = insideRepository(
    root,
    projects.map((project) => project.root),
  );
  const folders = new Set([dir, ...projectDirs]);
  const typeConfigs = projects.flatMap(({ root: base, typecheck }) =>
    typecheck.tsconfig ? resolve(base, typecheck.tsconfig) : [],
  );
  const configFiles = [
    ...shared.files,
    ...workspaceFiles(checkout, dir, listing.packages),
    ...[...folders].flatMap((folder) => CONFIG_NAMES.map((name) => childOf(folder, name))),
    ...[...checkout.files.keys()].filter(
      (path) => folders.has(parentOf(path)) && NEIGHBOUR.test(baseName(path)),
    ),
    ...projectDirs.flatMap((folder) => nearestTsconfig(checkout, folder).files),
    ...insideRepository(root, typeConfigs).flatMap((path) => readTsconfig(checkout, path).files),
    ...insideRepository(
      root,
      projects.flatMap(({ envFiles }) => envFiles),
    ),
  ];
  const tests = new Set(projects.flatMap((project) => [...project.tests, ...project.typeTests]));
  const details: VitestDetails = {
    node: start.node,
    hasThresholds: listing.hasThresholds,
    canExclude:
      projects.length === 1 &&
      insideRepository(
        root,
        projects.map((project) => project.dir),
      )[0] === dir,
  };
  return {
    groups: projects.flatMap((project) => groupsOf(checkout, project)),
    configFiles: unique(configFiles).filter((path) => baseName(path) !== 'package.json'),
    toolPackages: unique([
      ...listing.packages,
      ...shared.packages,
      ...projects.flatMap(({ setupFiles }) => sortModules(root, setupFiles).packages),
    ]),
    filters: listing.filters,
    projectDirs,
    sources: insideRepository(
      root,
      projects.flatMap(({ sources }) => sources).filter((file) => !tests.has(file)),
    ),
    details,
  };
}

function groupsOf(checkout: Checkout, project: ListedProject): TestGroup[] {
  const { root } = checkout;
  const imports = importSettings(checkout, project);
  const doubt = project.typecheck.ignoresSourceErrors
    ? imports.doubt
    : "Vitest's typecheck fails on a type error in any file of the project";
  return [
    {
      tests: insideRepository(root, [...project.tests, ...project.sources]).sort(),
      setupFiles: sortModules(root, project.setupFiles).files,
      untracedFiles: sortModules(root, project.untracedFiles).files,
      imports,
    },
    {
      tests: insideRepository(root, project.typeTests).sort(),
      setupFiles: [],
      imports: { ...imports, checksTypes: true, ...(doubt && { doubt }) },
    },
  ];
}

function triggeredFiles({ root, files }: Checkout, triggers: readonly string[]): string[] {
  const globs = triggers.filter((glob) => !DEFAULT_TRIGGER.test(glob));
  if (globs.length === 0) return [];
  const matches = picomatch(globs, { dot: true });
  return [...files.keys()].filter(
    (file) => matches(file) || matches(`${root.replaceAll('\\', '/')}/${file}`),
  );
}
