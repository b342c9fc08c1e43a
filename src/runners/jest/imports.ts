import { isAbsolute, join } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import { unique } from '../../model/collections.ts';
import type { Alias, ImportSettings } from '../../model/suite.ts';
import { aliasTarget, insideRepository, sortModules } from '../js/modules.ts';
import type { ListedProject, ProjectConfig } from './config.ts';

/** They follow Node's and TypeScript's rules. */
const KNOWN_RESOLVERS =
  /^(?:@nx\/jest|@nrwl\/jest|react-native|@react-native\/jest-preset|ts-jest-resolver|jest-ts-webcompat-resolver|jest-pnp-resolver|jest-preset-angular)$/;
const REWRITES_IMPORTS = /module-resolver|root-import|webpack-alias|auto-import/;

export function importSettings(
  checkout: Checkout,
  project: ListedProject,
  configFiles: string[],
): ImportSettings {
  const { config, checksTypes } = project;
  const aliases = (config.moduleNameMapper ?? []).map(
    ([pattern, targets]): Alias => ({
      pattern,
      targets: [targets].flat().flatMap((target) => aliasTarget(checkout.root, target) ?? []),
      replaces: 'whole',
    }),
  );
  const platforms = unique([config.haste?.defaultPlatform ?? [], config.haste?.platforms ?? []].flat());
  const compilerTexts = configFiles
    .filter((file) => /babel|\.swcrc/.test(file))
    .map((file) => checkout.read(file) ?? '')
    .concat(JSON.stringify(config.transform?.map(([, , options]) => options) ?? []));
  const jsxImportSources = compilerTexts.flatMap((text) =>
    [...text.matchAll(/[iI]mportSource['"]?\s*:\s*['"]([^'"]+)/g)].flatMap((match) => match[1] ?? []),
  );
  const doubt = doubtOf(checkout, config, compilerTexts);
  return {
    roots: rootsOf(checkout, config),
    ...(aliases.length > 0 && { aliases }),
    extensions: config.moduleFileExtensions.flatMap((ending) => [
      ...platforms.map((platform) => `.${platform}.${ending}`),
      `.${ending}`,
    ]),
    ...(jsxImportSources.length > 0 && { jsxImportSources }),
    ...(checksTypes && { checksTypes }),
    ...(config.automock && { automock: true }),
    ...(doubt && { doubt }),
  };
}

/** Like `node_modules`, a name in `moduleDirectories` is looked for in every folder above the importer. */
function rootsOf(
  { root, files }: Checkout,
  { rootDir, modulePaths = [], moduleDirectories }: ProjectConfig,
): string[] {
  const own = moduleDirectories.filter((name) => !/(?:^|[\\/])node_modules\/?$/.test(name));
  const names = own.filter((name) => !isAbsolute(name)).map((name) => name.replace(/^\.\/|\/$/g, ''));
  const nested = names.flatMap((name) =>
    [...files.keys()].flatMap((file) => {
      const at = `/${file}`.indexOf(`/${name}/`);
      return at < 0 ? [] : [file.slice(0, at + name.length)];
    }),
  );
  const direct = [...modulePaths, ...own.filter(isAbsolute), ...names.map((name) => join(rootDir, name))];
  return unique([...insideRepository(root, direct), ...nested]);
}

function doubtOf({ root }: Checkout, config: ProjectConfig, compilerTexts: string[]): string | undefined {
  const nameOf = (path: string | undefined): string | undefined => {
    const { files, packages } = sortModules(root, [path]);
    return packages[0] ?? files[0] ?? path;
  };
  const resolver = nameOf(config.resolver ?? config.haste?.hasteImplModulePath);
  const runner = nameOf(config.runner);
  if (resolver && !KNOWN_RESOLVERS.test(resolver)) return `Jest resolves imports with ${resolver}`;
  if (runner && !/^jest-(?:runner|light-runner|serial-runner)$/.test(runner))
    return `${runner} decides what a test loads`;
  if (config.snapshotResolver) return `${nameOf(config.snapshotResolver)} decides where snapshots are kept`;
  const plugin = compilerTexts.map((text) => REWRITES_IMPORTS.exec(text)?.[0]).find(Boolean);
  return plugin && `the compiler plugin ${plugin} rewrites imports`;
}
