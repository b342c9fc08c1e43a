// A test sequencer for `jest --listTests`: the one hook that sees each test with its project's resolved config.
import type { ListedProject, Listing, ProjectConfig } from '../../src/runners/jest/config.ts';

import fs = require('node:fs');
import path = require('node:path');

interface Test {
  path: string;
  context: { config: ProjectConfig };
}

interface TsJestConfig {
  isolatedModules: boolean;
  tsconfigFilePath?: string;
  _diagnostics?: { throws?: boolean };
}

const INSTALLED = /[\\/]node_modules[\\/]/;

class Lister {
  sort(tests: Test[]): Test[] {
    // Taken before ts-jest is loaded.
    const loaded = Object.keys(require.cache).filter(
      (file) =>
        file !== __filename &&
        !/[\\/]\.(?:pnp\.|yarn[\\/]releases)/.test(file) &&
        (!INSTALLED.test(file) || /jest-preset\.\w+$/.test(file)),
    );
    const projects = new Map<ProjectConfig, ListedProject>();
    for (const test of tests) {
      const { config } = test.context;
      const project = projects.get(config) ?? { config, tests: [], ...typeChecking(config) };
      projects.set(config, project);
      project.tests.push(test.path);
    }
    const listing: Listing = { projects: [...projects.values()], loaded };
    fs.writeFileSync(path.join(__dirname, 'answer.json'), JSON.stringify(listing));
    return [];
  }

  cacheResults(): void {}
}

function typeChecking(config: ProjectConfig): Pick<ListedProject, 'checksTypes' | 'tsconfigs'> {
  let checksTypes = false;
  const tsconfigs: string[] = [];
  for (const [, transformer, options] of config.transform ?? []) {
    const source = INSTALLED.test(transformer) ? transformer : fs.readFileSync(transformer, 'utf8');
    if (!/\b(?:ts-jest|jest-preset-angular|vue3?-jest)\b/.test(source)) continue;
    const resolved = resolveTsJest(transformer, config, options);
    checksTypes ||= !resolved || (!resolved.isolatedModules && resolved._diagnostics?.throws !== false);
    if (resolved?.tsconfigFilePath) tsconfigs.push(resolved.tsconfigFilePath);
  }
  return { checksTypes, tsconfigs };
}

/** Whether `isolatedModules` in a tsconfig counts depends on the version, so ts-jest itself is asked. */
function resolveTsJest(
  transformer: string,
  config: ProjectConfig,
  options?: object,
): TsJestConfig | undefined {
  if (!/[\\/]node_modules[\\/]ts-jest[\\/]/.test(transformer)) return undefined;
  try {
    const { ConfigSet } = require(transformer);
    const own = { ...(config.globals?.['ts-jest'] as object), ...options };
    return new ConfigSet({ ...config, globals: { ...config.globals, 'ts-jest': own } });
  } catch {
    return undefined;
  }
}

export = Lister;
