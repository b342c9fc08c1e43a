import { resolve, sep } from 'node:path';
import { type Checkout, toRepositoryPath } from '../../checkout/checkout.ts';
import { baseName, childOf, parentOf, resolveFrom } from '../../model/paths.ts';
import type { ConfigFile } from './config-file.ts';
import { fnmatcher, hasWildcard } from './fnmatch.ts';

interface Folder {
  files: string[];
  folders: string[];
}

/** The checkout by folder, so that each project walks only its own part. */
export interface Tree extends Checkout {
  folders: ReadonlyMap<string, Folder>;
  /** The config files that were read so far. */
  configs: Map<string, ConfigFile | undefined>;
}

export function indexFolders(checkout: Checkout): Tree {
  const folders = new Map<string, Folder>([['', { files: [], folders: [] }]]);
  const folderAt = (path: string): Folder => {
    let folder = folders.get(path);
    if (!folder) {
      folder = { files: [], folders: [] };
      folders.set(path, folder);
      folderAt(parentOf(path)).folders.push(path);
    }
    return folder;
  };
  // Git lists a folder's files together, which spares most of them a look-up.
  let prefix = '';
  let { files } = folderAt('');
  for (const path of checkout.files.keys()) {
    if (!path.startsWith(prefix) || path.includes('/', prefix.length)) {
      prefix = path.slice(0, path.lastIndexOf('/') + 1);
      ({ files } = folderAt(parentOf(path)));
    }
    files.push(path);
  }
  return { ...checkout, folders, configs: new Map() };
}

export function isListed(tree: Tree, path: string): boolean {
  return tree.files.has(path) || tree.folders.has(path);
}

/** Follows paths as the user wrote them, relative or absolute. Those that leave the repository are dropped. */
export function locate(root: string, folder: string, paths: readonly string[]): string[] {
  return paths.flatMap((path) => toRepositoryPath(root, resolve(root, folder, path)) ?? []);
}

/** Absolute, with `/` on every system. */
export function absolutePath(root: string, ...paths: string[]): string {
  return resolve(root, ...paths).replaceAll(sep, '/');
}

/** Python's `glob.glob(pattern, recursive=True)`. */
export function expandGlob(tree: Tree, folder: string, pattern: string): string[] {
  if (!hasWildcard(pattern))
    return locate(tree.root, folder, [pattern]).filter((path) => isListed(tree, path));
  const segments = pattern.split('/');
  let paths = [folder];
  for (const segment of segments) {
    paths = paths.filter((path) => tree.folders.has(path)).flatMap(stepBy(tree, segment));
  }
  return paths;
}

function stepBy(tree: Tree, segment: string): (folder: string) => string[] {
  if (segment === '..') return (folder) => [resolveFrom(folder, '..') ?? []].flat();
  if (!hasWildcard(segment)) {
    return (folder) =>
      [childOf(folder, segment === '.' ? '' : segment)].filter((path) => isListed(tree, path));
  }
  const matches = fnmatcher([segment]);
  const children = (folder: string): string[] => {
    const { files = [], folders = [] } = tree.folders.get(folder) ?? {};
    return [...files, ...folders].filter((path) => {
      const name = baseName(path);
      return matches(name) && (name[0] !== '.' || segment[0] === '.');
    });
  };
  const descendants = (path: string): string[] => [path, ...children(path).flatMap(descendants)];
  return segment === '**' ? descendants : children;
}
