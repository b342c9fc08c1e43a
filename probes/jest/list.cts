// A test sequencer for `jest --listTests`: the one hook that sees each test with its project's resolved config.
import type { ListedProject, Listing, ProjectConfig, Transform } from '../../src/runners/jest/config.ts';

import fs = require('node:fs');
import path = require('node:path');
import babel = require('./babel.ts');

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
const MAY_CHECK_TYPES = /\b(?:ts-jest|jest-preset-angular|vue3?-jest)\b/;
const YARNS_OWN = /[\\/]\.(?:pnp\.|yarn[\\/]releases)/;

class Lister {
  async sort(tests: Test[]): Promise<Test[]> {
    const testsByConfig = new Map<ProjectConfig, string[]>();
    for (const { path: file, context } of tests) {
      const files = testsByConfig.get(context.config) ?? [];
      testsByConfig.set(context.config, files);
      files.push(file);
    }
    const loaded: string[] = [];
    for (const [config, files] of testsByConfig) {
      for (const transform of transformsBy(/\bbabel-jest\b/, config))
        loaded.push(...(await babel.inputsOf(config, transform, files)));
    }
    // Taken before ts-jest is loaded.
    loaded.push(...Object.keys(require.cache).filter(isSetting));
    const projects = [...testsByConfig].map(([config, files]) => ({
      config,
      tests: files,
      ...typeChecking(config),
    }));
    const listing: Listing = { projects, loaded };
    fs.writeFileSync(path.join(__dirname, 'answer.json'), JSON.stringify(listing));
    return [];
  }

  cacheResults(): void {}
}

function isSetting(file: string): boolean {
  if (file === __filename || YARNS_OWN.test(file)) return false;
  return !INSTALLED.test(file) || /jest-preset\.\w+$/.test(file);
}

/** The transforms that are one of these packages, or a file of the project's that wraps one. */
function transformsBy(packages: RegExp, { transform = [] }: ProjectConfig): Transform[] {
  return transform.filter(([, file]) =>
    packages.test(INSTALLED.test(file) ? file : fs.readFileSync(file, 'utf8')),
  );
}

function typeChecking(config: ProjectConfig): Pick<ListedProject, 'checksTypes' | 'tsconfigs'> {
  let checksTypes = false;
  const tsconfigs: string[] = [];
  for (const [, transformer, options] of transformsBy(MAY_CHECK_TYPES, config)) {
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
