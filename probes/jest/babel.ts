// Asks Babel what it compiles tests with. Its configs name plugins and presets in strings, which no import shows.
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type { ProjectConfig, Transform } from '../../src/runners/jest/config.ts';

const BABEL_JEST = /[\\/]node_modules[\\/]babel-jest[\\/]/;
const CALLER = { name: 'babel-jest', supportsStaticESM: false, supportsDynamicImport: false };

/** Babel's own, and one that it would refuse. */
interface BabelJestOptions {
  excludeJestPreset?: boolean;
}

interface ConfigItem {
  file?: { resolved: string };
}

interface PartialConfig {
  files: Set<string>;
  options: { plugins: ConfigItem[]; presets: ConfigItem[] };
}

interface Babel {
  loadPartialConfigAsync(options: object): Promise<PartialConfig>;
  loadOptionsAsync(options: object): Promise<unknown>;
}

/**
 * The paths of the config files, plugins and presets. What those load in turn is left in `require.cache`.
 * Throws where one of them is broken, so that the suite runs whole.
 */
export async function inputsOf(
  config: ProjectConfig,
  [, transformer, given]: Transform,
  tests: string[],
): Promise<string[]> {
  const babel = babelOf(transformer);
  if (!babel) return [];
  // The options of a transformer that only wraps babel-jest need not be Babel's.
  const { excludeJestPreset: _, ...options }: BabelJestOptions =
    (BABEL_JEST.test(transformer) && given) || {};
  const inputs = new Set<string>();
  // A folder may have a .babelrc of its own.
  const onePerFolder = new Map(tests.map((test) => [dirname(test), test])).values();
  for (const filename of onePerFolder) {
    const settings = { cwd: config.rootDir, caller: CALLER, ...options, filename };
    const partial = await babel.loadPartialConfigAsync({ ...settings, showIgnoredFiles: true });
    const newPresets = pathsOf(partial.options.presets).filter((preset) => !inputs.has(preset));
    for (const path of [...partial.files, ...newPresets, ...pathsOf(partial.options.plugins)])
      inputs.add(path);
    // A preset of the project's own names further plugins, which only the full load finds.
    if (newPresets.some((preset) => !preset.includes('node_modules'))) await babel.loadOptionsAsync(settings);
  }
  return [...inputs];
}

/** Undefined for a wrapper that cannot see the package, as under pnpm. */
function babelOf(transformer: string): Babel | undefined {
  try {
    return createRequire(transformer)('@babel/core');
  } catch {
    return undefined;
  }
}

function pathsOf(items: readonly ConfigItem[]): string[] {
  return items.flatMap(({ file }) => file?.resolved ?? []);
}
