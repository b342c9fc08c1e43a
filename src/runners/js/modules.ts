import { isAbsolute } from 'node:path';
import { type Checkout, toRepositoryPath } from '../../checkout/checkout.ts';
import { FileTree } from '../../languages/file-tree.ts';
import { splitSpecifier } from '../../languages/js/packages.ts';
import { JsResolver } from '../../languages/js/resolver.ts';
import { unique } from '../../model/collections.ts';
import { childOf } from '../../model/paths.ts';

export interface Modules {
  files: string[];
  packages: string[];
}

/** What follows the last `node_modules` of a path. */
function installedPart(path: string): string | undefined {
  return /^(?:.*\/)?node_modules\/(.+)$/s.exec(path.replaceAll('\\', '/'))?.[1];
}

export function packageOf(specifier: string): string {
  return splitSpecifier(specifier)[0];
}

/** The repository's files behind those names of packages that lead into it, as a workspace's does. */
export function workspaceFiles(checkout: Checkout, dir: string, specifiers: readonly string[]): string[] {
  if (specifiers.length === 0) return [];
  const resolver = new JsResolver(FileTree.of(checkout), { roots: [] }, { dir, groups: [] });
  return specifiers.flatMap((specifier) => {
    const {
      files,
      standIns = [],
      packages = [],
    } = resolver.resolve(childOf(dir, 'package.json'), { specifier });
    return packages.length > 0 ? [] : [...files, ...standIns];
  });
}

/** Sorts the absolute paths that a runner resolved into the repository's files and installed packages. */
export function sortModules(root: string, paths: readonly (string | null | undefined)[]): Modules {
  const files: string[] = [];
  const packages: string[] = [];
  for (const path of paths) {
    if (!path || !isAbsolute(path)) continue;
    const own = toRepositoryPath(root, path);
    const installed = installedPart(own ?? path);
    if (installed) packages.push(packageOf(installed));
    else if (own) files.push(own);
  }
  return { files: unique(files), packages: unique(packages) };
}

/** As an `Alias` wants it. Undefined for a path that no change to the repository can touch. */
export function aliasTarget(root: string, target: string): string | undefined {
  if (!isAbsolute(target)) return target;
  const own = toRepositoryPath(root, target);
  const slash = own && /[\\/]$/.test(target) ? '/' : '';
  return installedPart(own ?? target)?.concat(slash) ?? (own === undefined ? undefined : `/${own}${slash}`);
}

export function insideRepository(root: string, paths: readonly string[]): string[] {
  return unique(paths.flatMap((path) => toRepositoryPath(root, path) ?? []));
}
