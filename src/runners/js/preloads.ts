// What Node loads before the runner or a test does anything: --import, --require, loaders and env files.
import { delimiter, isAbsolute, resolve } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import { nearestTsconfig } from '../../languages/js/tsconfig.ts';
import { unique } from '../../model/collections.ts';
import { baseName, childOf } from '../../model/paths.ts';
import type { ImportSettings } from '../../model/suite.ts';
import { splitWords } from '../../system/shell-words.ts';
import { insideRepository, type Modules, packageOf, workspaceFiles } from './modules.ts';
import { valuesOf } from './options.ts';
import type { Start } from './start.ts';
import { type Step, textsOf } from './steps.ts';

export interface Preloads extends Modules {
  applyTo(imports: ImportSettings): ImportSettings;
}

const PRELOAD = /^(?:-r|--require|--import|--test-global-setup)$/;
const LOADER = /^--(?:experimental-)?loader$/;
/** They resolve as Node and TypeScript do. */
const KNOWN_LOADER =
  /^(?:tsx|ts-node|tsimp|esbuild-register|@esbuild-kit\/.*|@swc-node\/register|@oxc-node\/core)$/;
const REGISTERS_HOOKS = /\bregister(?:Hooks)?\s*\(|_resolveFilename|module-alias/;
const ENDINGS = ['', '.js', '.cjs', '.mjs', '.ts', '/index.js', '/index.ts'];

export function preloadsOf(checkout: Checkout, step: Step, { program, args }: Start): Preloads {
  const { root } = checkout;
  const env = { ...process.env, ...step.env };
  const options = [
    ...splitWords(env.NODE_OPTIONS ?? ''),
    ...program,
    ...(step.purpose === 'node' ? args : []),
  ];
  const inRepository = (paths: string[]): string[] =>
    insideRepository(
      root,
      paths.map((path) => resolve(root, step.dir, path)),
    );
  const isPath = (specifier: string): boolean => specifier.startsWith('.') || isAbsolute(specifier);

  const loaders = valuesOf(options, LOADER);
  const modules = [...valuesOf(options, PRELOAD), ...loaders];
  const bareNames = modules.filter((name) => !isPath(name) && !name.includes(':'));
  const scripts = [
    ...inRepository(modules.filter(isPath)).map(
      (path) => ENDINGS.map((ending) => path + ending).find((file) => checkout.files.has(file)) ?? path,
    ),
    ...workspaceFiles(checkout, step.dir, bareNames),
  ];
  const packages = bareNames.map(packageOf);
  const envFiles = inRepository([
    ...valuesOf(options, /^--env-file(?:-if-exists)?$/),
    ...valuesOf(step.wrapper, /^-[ef]$/),
  ]);
  const readsDotenv = [...packages, ...step.wrapper].some((name) => /^(?:dotenvx?|env-cmd)$/.test(name));
  const reporters = inRepository(valuesOf(options, /^--test-reporter$/).filter(isPath));

  const texts = scripts.map((file) => checkout.read(file) ?? '');
  const hook =
    loaders.find((name) => !KNOWN_LOADER.test(packageOf(name))) ??
    packages.find((name) => name === 'module-alias') ??
    scripts.find((_, at) => REGISTERS_HOOKS.test(texts[at] ?? ''));
  const compilers = [...modules, ...texts].filter((text) => /\b(?:ts-node|tsimp)\b/.test(text));
  const checksTypes =
    compilers.some((text) => !text.includes('transpile-only')) && !onlyTranspiles(checkout, step);
  const roots = inRepository((env.NODE_PATH ?? '').split(delimiter).filter(Boolean));
  const starter = baseName(textsOf(step)[0] ?? '');

  return {
    files: [...scripts, ...envFiles, ...reporters, ...(readsDotenv ? [childOf(step.dir, '.env')] : [])],
    packages: [...packages, ...(/^(?:tsx|react-scripts|react-app-rewired)$/.test(starter) ? [starter] : [])],
    applyTo: (imports) => ({
      ...imports,
      roots: unique([...imports.roots, ...roots]),
      ...(checksTypes && { checksTypes }),
      ...(hook && !imports.doubt && { doubt: `${hook} may change how Node resolves imports` }),
    }),
  };
}

function onlyTranspiles(checkout: Checkout, { dir, env }: Step): boolean {
  const { TS_NODE_TRANSPILE_ONLY = '', TS_NODE_PROJECT } = { ...process.env, ...env };
  if (/^(?:1|true)$/.test(TS_NODE_TRANSPILE_ONLY)) return true;
  const { transpileOnly, swc } = nearestTsconfig(checkout, dir).tsNodeOptions;
  return !TS_NODE_PROJECT && (transpileOnly === true || swc === true);
}
