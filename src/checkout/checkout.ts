import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { addTo } from '../model/collections.ts';
import { isGenerated } from '../model/generated.ts';
import { globMatcher, type Matcher } from '../model/globs.ts';
import { childOf, isInside, parentOf } from '../model/paths.ts';
import { digest, readText } from '../system/files.ts';
import { contentId, hashBlob, isLink, isSubmodule } from './content-id.ts';
import { git, records } from './git.ts';
import type { Repository } from './repository.ts';

/** The working tree as it is now: tracked and untracked files, and those of submodules. */
export interface Checkout {
  root: string;
  /** Each file's content id. A file behind a symbolic link is listed under both paths. */
  files: ReadonlyMap<string, string>;
  untracked: ReadonlySet<string>;
  /** Where each symbolic link leads, if that is inside the repository. */
  links: ReadonlyMap<string, string>;
  /** The folders of submodules and other nested repositories. */
  nested: readonly string[];
  /** Reads from disk, so an ignored file can be read too. */
  read(path: string): string | undefined;
}

/** An edited file above this size is told apart by size and time, not read. */
const LARGEST_HASHED_BYTES = 32 * 1024 * 1024;

interface Listing {
  files: Map<string, string>;
  untracked: Set<string>;
  nested: string[];
}

export async function readCheckout({ root, objectFormat, stateDir }: Repository): Promise<Checkout> {
  const listing: Listing = { files: new Map(), untracked: new Set(), nested: [] };
  await listRepository(root, '', objectFormat, listing);
  dropInstalled(listing, toRepositoryPath(root, stateDir));
  const links = readLinks(root, listing.files);
  addLinkedPaths(listing.files, links);
  return { root, ...listing, links, read: (path) => readText(join(root, path)) };
}

/** Undefined for a path outside the repository. */
export function toRepositoryPath(root: string, absolute: string): string | undefined {
  const path = relative(root, absolute).replaceAll(sep, '/');
  return path === '..' || path.startsWith('../') || isAbsolute(path) ? undefined : path;
}

/** The same checkout without these files, where git does not track them: reports and plans are no part of what is tested. */
export function withoutUntracked(checkout: Checkout, paths: readonly (string | undefined)[]): Checkout {
  const dropped = new Set(paths.filter((path) => path !== undefined && checkout.untracked.has(path)));
  if (dropped.size === 0) return checkout;
  return {
    ...checkout,
    files: new Map([...checkout.files].filter(([path]) => !dropped.has(path))),
    untracked: new Set([...checkout.untracked].filter((path) => !dropped.has(path))),
  };
}

/** Names the content of the whole tree. Reports and caches that a test run leaves behind do not alter it. */
export function treeId({ files, untracked }: Checkout): string {
  const paths = [...files.keys()].filter((path) => !(untracked.has(path) && isGenerated(path)));
  return digest(
    paths
      .sort()
      .map((path) => `${path}\0${files.get(path)}`)
      .join('\0'),
  );
}

/** Lists each file that a link leads to under the link's path too, so that a change shows under both. */
export function addLinkedPaths(files: Map<string, string>, links: ReadonlyMap<string, string>): void {
  if (links.size === 0) return;
  const linksTo = new Map<string, string[]>();
  for (const [link, target] of links) {
    // A link to a folder above it has no end of paths.
    if (!isInside(link, target)) addTo(linksTo, target, link);
  }
  for (const [path, id] of [...files]) {
    if (isLink(id)) continue;
    for (let target = path; target !== ''; target = parentOf(target)) {
      for (const link of linksTo.get(target) ?? []) files.set(link + path.slice(target.length), id);
    }
  }
}

async function listRepository(
  root: string,
  dir: string,
  objectFormat: string,
  listing: Listing,
): Promise<void> {
  const flags = ['-z', '--stage', '-v', '--cached', '--modified', '--others', '--exclude-standard'];
  const output = await git(join(root, dir), ['ls-files', ...flags, '--exclude=node_modules/']);
  const { files, untracked } = listing;
  const toRead = new Set<string>();
  const nested = new Set<string>();
  for (const record of records(output)) {
    if (record.startsWith('?')) {
      const path = childOf(dir, record.slice(2));
      // Git lists a repository inside this one as its folder.
      if (path.endsWith('/')) {
        nested.add(path.slice(0, -1));
      } else {
        toRead.add(path);
        untracked.add(path);
      }
      continue;
    }
    // A record reads `TAG MODE BLOB STAGE<tab>PATH`.
    const tab = record.indexOf('\t');
    const path = childOf(dir, record.slice(tab + 1));
    const id = contentId(record.slice(2, 8), record.slice(9, tab - 2));
    files.set(path, id);
    if (isSubmodule(id)) nested.add(path);
    // Any tag but H is a file that is edited, in conflict, or one that git was told not to look at.
    // One with S that is absent is only left out of a sparse checkout.
    else if (record[0] !== 'H' && (record[0] !== 'S' || existsSync(join(root, path)))) toRead.add(path);
  }
  for (const path of toRead) {
    const id = idOnDisk(join(root, path), objectFormat);
    if (id) files.set(path, id);
    else files.delete(path);
  }
  for (const path of nested) {
    // A submodule that is not checked out stays one entry, whose id is its commit.
    if (!existsSync(join(root, path, '.git'))) continue;
    files.delete(path);
    listing.nested.push(path);
    await listRepository(root, path, objectFormat, listing);
  }
}

/**
 * The content id of a file that git does not list; null where there is none. For a path that ends in a slash,
 * that of the entries in the folder which git does not list.
 */
export function idOfIgnored(
  { root, objectFormat }: Repository,
  isListed: (path: string) => boolean,
  path: string,
): string | null {
  const absolute = join(root, path);
  if (!existsSync(absolute)) return null;
  if (!statSync(absolute).isDirectory()) return idOnDisk(absolute, objectFormat) ?? null;
  if (!path.endsWith('/')) return 'folder';
  const entries = readdirSync(absolute).map((name) => childOf(path.slice(0, -1), name));
  return digest(
    entries
      .filter((entry) => !isListed(entry) && !isGenerated(entry) && !isGenerated(`${entry}/`))
      .sort()
      .join('\0'),
  );
}

function idOnDisk(path: string, objectFormat: string): string | undefined {
  try {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink())
      return contentId('120000', hashBlob(objectFormat, readlinkSync(path, 'buffer')));
    if (!stats.isFile()) return undefined;
    const content =
      stats.size > LARGEST_HASHED_BYTES ? Buffer.from(`${stats.size} ${stats.mtimeMs}`) : readFileSync(path);
    return contentId(stats.mode & 0o100 ? '100755' : '100644', hashBlob(objectFormat, content));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // A file that cannot be read gets an id that matches no content, so it counts as changed.
    return code === 'ENOENT' || code === 'ENOTDIR' ? undefined : '0'.repeat(40);
  }
}

/** A virtualenv or our own state, where the repository does not ignore it, is not part of the project. */
function dropInstalled({ files, untracked }: Listing, stateDir: string | undefined): void {
  const folders = [...untracked].filter((path) => path.endsWith('/pyvenv.cfg')).map(parentOf);
  if (stateDir) folders.push(stateDir);
  for (const path of untracked) {
    if (!/(?:^|\/)node_modules$/.test(path) && !folders.some((folder) => isInside(path, folder))) continue;
    files.delete(path);
    untracked.delete(path);
  }
}

function readLinks(root: string, files: ReadonlyMap<string, string>): Map<string, string> {
  const links = new Map<string, string>();
  for (const [path, id] of files) {
    if (!isLink(id) || !existsSync(join(root, path))) continue;
    const target = toRepositoryPath(root, realpathSync(join(root, path)));
    if (target !== undefined && target !== path) links.set(path, target);
  }
  return links;
}

/** For a file, a folder or a glob as it was typed in `cwd`. */
export function pathMatcher(root: string, cwd: string, typed: string): Matcher {
  const wanted = toRepositoryPath(root, resolve(realpathSync(cwd), typed.replaceAll('\\', '/')));
  return wanted === '' ? () => true : globMatcher([wanted ?? '']);
}
