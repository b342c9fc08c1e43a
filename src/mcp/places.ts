// Which repository a call means, and whether it may be touched. No program is started to find that out.

import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { toRepositoryPath } from '../checkout/checkout.ts';
import { unique } from '../model/collections.ts';
import { ThresherError } from '../model/errors.ts';
import { listed } from '../model/wording.ts';
import { findReports } from '../reports/find-reports.ts';
import type { Call } from './tool.ts';

export interface Place {
  /** The repository's, with links resolved. */
  root: string;
  notes: string[];
  /** Throws for a path outside the allowed roots. */
  check(path: string): void;
  reports: Call['reports'];
}

/** What the server was started for. */
interface Home {
  folders: string[];
  source: string;
  repositories: string[];
}

const ROOTS_VARIABLE = 'THRESHER_ALLOWED_REPO_ROOTS';

export async function placeOf(
  given: string | undefined,
  clientFolders: () => Promise<string[]>,
): Promise<Place> {
  const home = await findHome(clientFolders);
  const listedRoots = (process.env[ROOTS_VARIABLE] ?? '').split(',').flatMap((path) => path.trim() || []);
  const roots = listedRoots.length > 0 ? listedRoots.map(realPath) : home.repositories;
  const check = (path: string): string => {
    const real = realPath(path);
    if (roots.some((root) => toRepositoryPath(root, real) !== undefined)) return real;
    const allowed =
      roots.length > 0
        ? `outside the allowed roots: ${listed(roots, 5)}`
        : 'not allowed, since the server was started for no repository';
    throw new ThresherError(
      'path_not_allowed',
      `${real} is ${allowed}. Nothing was run. The user can allow it with ${ROOTS_VARIABLE} in the server's environment.`,
    );
  };

  if (given !== undefined && !isAbsolute(expanded(given)))
    throw new ThresherError('usage', `repo_path "${given}" is not an absolute path.`);
  const root = check(given === undefined ? onlyRepository(home) : repositoryAt(check(given)));
  const isGuess = given === undefined && home.folders.includes(dirname(root));
  const notes = isGuess ? [`${home.source} is no repository, so the only one inside it is meant.`] : [];
  const reports = (patterns: string[]): string[] => {
    for (const pattern of patterns) check(resolve(root, pattern));
    // A link among the matches may lead out.
    for (const path of findReports(root, patterns)) check(resolve(root, path));
    return patterns;
  };
  return { root, notes, check, reports };
}

async function findHome(clientFolders: () => Promise<string[]>): Promise<Home> {
  const home = (source: string, paths: string[], looksInside: boolean): Home => {
    const folders = paths.map(realPath);
    const found = folders.flatMap(
      (folder) => repositoryAround(folder) ?? (looksInside ? repositoriesIn(folder) : []),
    );
    return { source, folders, repositories: unique(found) };
  };
  const { THRESHER_REPO_PATH: named, CLAUDE_PROJECT_DIR: project } = process.env;
  if (named) return home('THRESHER_REPO_PATH', [named], false);
  if (project) return home('CLAUDE_PROJECT_DIR', [project], true);
  const folders = await clientFolders();
  return folders.length > 0
    ? home("The client's folder", folders, true)
    : home('The working directory', [process.cwd()], false);
}

function onlyRepository({ source, folders, repositories }: Home): string {
  const [only, ...others] = repositories;
  if (only !== undefined && others.length === 0) return only;
  const near = only === undefined ? folders.flatMap(repositoriesIn) : repositories;
  const problem = only === undefined ? 'is in no git repository' : 'holds several repositories';
  throw new ThresherError(
    'no_repository',
    `${source} (${listed(folders)}) ${problem}. Give repo_path, or have the user set THRESHER_REPO_PATH.${near.length > 0 ? ` There are: ${listed(near, 10)}.` : ''}`,
  );
}

function repositoryAt(path: string): string {
  const root = repositoryAround(path);
  if (root !== undefined) return root;
  const near = repositoriesIn(path);
  const problem = existsSync(path) ? 'is in no git repository' : 'does not exist';
  throw new ThresherError(
    'no_repository',
    `${path} ${problem}.${near.length > 0 ? ` It holds: ${listed(near, 10)}.` : ''}`,
  );
}

function repositoryAround(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  if (existsSync(join(path, '.git'))) return path;
  return dirname(path) === path ? undefined : repositoryAround(dirname(path));
}

/** Links are not followed, since one may lead anywhere. */
function repositoriesIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? join(folder, entry.name) : []))
    .filter((path) => existsSync(join(path, '.git')));
}

/** No shell stands between a client's config and the server. */
function expanded(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, homedir);
}

/** As far as the path exists. */
function realPath(given: string): string {
  const path = resolve(expanded(given));
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}
