import { resolve } from 'node:path';
import { nearestTsconfig, readTsconfig } from '../../languages/js/tsconfig.ts';
import { baseName } from '../../model/paths.ts';
import type { Suite } from '../../model/suite.ts';
import type { Details } from '../js/details.ts';
import { labelOf } from '../js/launch.ts';
import { insideRepository } from '../js/modules.ts';
import { valuesOf, withoutOptions } from '../js/options.ts';
import { installationStamp, whereIs } from '../js/packages.ts';
import { inShell } from '../js/start.ts';
import { textsOf } from '../js/steps.ts';
import { type Description, type Finder, findSuitesWith, type Place, undescribed } from '../js/suites.ts';
import type { Discovery } from '../runner.ts';
import { splitArguments } from './arguments.ts';
import type { NodeDetails } from './commands.ts';
import { findTests } from './test-files.ts';

interface Runtime {
  major: number;
  stripsTypes: boolean;
}

const ABOUT_NODE =
  'JSON.stringify({major:parseInt(process.versions.node),stripsTypes:!!process.features.typescript})';

const finder: Finder = {
  runner: 'node',
  toolPackages: [],
  argsOf: ({ args }) =>
    withoutOptions(args, /^--watch(?:-preserve-output)?$/, /^--(?:test-shard|watch-path)$/),
  describe,
  optionsOf: (args) => splitArguments(args).options,
};

export function findSuites(discovery: Discovery): Promise<Suite[]> {
  return findSuitesWith(discovery, finder);
}

async function describe(place: Place): Promise<Description> {
  const { discovery, launch, start } = place;
  const { checkout } = discovery;
  const { step } = launch;
  const runtime = launch.isOpaque ? undefined : await runtimeOf(place);
  if (!runtime)
    return undescribed('its command does not start `node --test` in a way that thresher can follow');

  const { options, targets } = splitArguments(start.args);
  const allOptions = [...options, step.env.NODE_OPTIONS ?? process.env.NODE_OPTIONS].join(' ');
  const takesGlobs = runtime.major >= 21;
  const isTsx = baseName(textsOf(step)[0] ?? '') === 'tsx';
  const withTypes =
    isTsx || runtime.stripsTypes || /--experimental-(?:strip|transform)-types/.test(allOptions);
  const { tests, unmatched } = findTests(checkout, step.dir, targets, {
    takesGlobs,
    withTypes: takesGlobs && withTypes && !/--no-(?:experimental-)?strip-types/.test(allOptions),
  });
  const build = launch.before.find(({ purpose }) => purpose === 'unknown');
  const doubt =
    (unmatched && `git knows no file that matches ${unmatched}`) ??
    (build && `its test files may be made by \`${labelOf(build)}\``) ??
    (/--experimental-(?:default-)?config-file/.test(allOptions)
      ? 'Node reads further options from a config file'
      : undefined);

  // The targets as the script has them, with their globs not yet expanded.
  const written = step.words.slice(step.words.length - splitArguments(textsOf(step).slice(1)).targets.length);
  const command = [...start.program, ...options];
  const details: NodeDetails & Partial<Details> = {
    takesGlobs,
    whole: [...command, ...targets],
    targetCount: targets.length,
  };
  if (written.some(({ isGlob }) => isGlob) && process.platform !== 'win32') {
    // Only a shell sees files that are yet to be built. Otherwise they are named, however many they are.
    details.whole = doubt ? inShell(command, written) : undefined;
    details.targetCount = 0;
  }
  const given = valuesOf(options, /^--tsconfig$/).map((path) => resolve(checkout.root, step.dir, path));
  return {
    groups: [{ tests, setupFiles: [], imports: { roots: [] } }],
    configFiles: [
      ...(isTsx || /\b(?:tsx|ts-node|tsimp|register)\b/.test(allOptions)
        ? nearestTsconfig(checkout, step.dir).files
        : []),
      ...insideRepository(checkout.root, given).flatMap((path) => readTsconfig(checkout, path).files),
    ],
    toolPackages: [],
    filters: targets,
    projectDirs: [],
    doubt,
    details,
  };
}

/** The `node` that runs the tests need not be the one that runs thresher. */
function runtimeOf(place: Place): Promise<Runtime | undefined> | Runtime {
  const { discovery, launch, start } = place;
  const { dir, env } = launch.step;
  const path = whereIs('node');
  if (start.node.join() === 'node' && !env.PATH && path === process.execPath) {
    const { typescript } = process.features as { typescript?: unknown };
    return { major: Number.parseInt(process.versions.node, 10), stripsTypes: Boolean(typescript) };
  }
  const key = ['node', dir, start.node, path, process.version, installationStamp(discovery.checkout, dir)];
  return discovery.remember<Runtime | undefined>(JSON.stringify(key), async () => {
    const { startQuietly } = await import('../js/ask.ts');
    const { stdout } = await startQuietly(place, [...start.node, '-p', ABOUT_NODE]);
    const json = /^\{"major".*\}/m.exec(stdout.toString())?.[0];
    return json
      ? { value: JSON.parse(json) as Runtime, inputs: ['.nvmrc', '.node-version', '.tool-versions'] }
      : { value: undefined, inputs: undefined };
  });
}
