import { basename, dirname, join, resolve } from 'node:path';
import { ThresherError } from '../model/errors.ts';
import { askGit, git, tryGit } from './git.ts';

export interface Repository {
  /** Absolute, with links resolved. */
  root: string;
  /** The git directory that all worktrees share. */
  gitDir: string;
  /** Holds the store and the caches. */
  stateDir: string;
  isShallow: boolean;
  /** The hash that git names content with. */
  objectFormat: string;
}

export async function openRepository(cwd: string): Promise<Repository> {
  const questions = [
    '--show-toplevel',
    '--git-common-dir',
    '--is-shallow-repository',
    '--show-object-format',
  ];
  const { status, stdout, stderr, problem } = await tryGit(cwd, ['rev-parse', ...questions]);
  if (problem) throw new ThresherError('git_failed', `git ${problem}. Install git and put it on PATH.`);
  if (status !== 0) {
    throw new ThresherError(
      'no_repository',
      /not a git repository|work tree/.test(stderr)
        ? `${cwd} is not inside a git checkout. Run thresher in your repository, or start one with \`git init\`.`
        : `git cannot open the repository at ${cwd}: ${stderr.trim()}`,
    );
  }
  const [root = '', commonDir = '', shallow, objectFormat = 'sha1'] = stdout.toString().split('\n');
  const gitDir = resolve(cwd, commonDir);
  const stateDir = resolve(cwd, process.env.THRESHER_STATE_DIR || join(gitDir, 'thresher'));
  return { root: resolve(root), gitDir, stateDir, isShallow: shallow === 'true', objectFormat };
}

/** `owner/name` from the origin remote, or else the name of the main checkout's folder. */
export async function repositoryName({ root, gitDir }: Repository): Promise<string> {
  if (process.env.THRESHER_REPO) return process.env.THRESHER_REPO;
  const url = await askGit(root, ['config', '--get', 'remote.origin.url']);
  const hosted = url?.match(/^(?:[a-z+]+:\/\/[^/]+\/|[^/\\:]{2,}:(?!\/\/)\/?)(.+?)(?:\.git)?\/?$/i)?.[1];
  return hosted ?? basename(basename(gitDir) === '.git' ? dirname(gitDir) : root);
}

export interface Branches {
  /** Undefined on a detached head outside CI. */
  current?: string;
  /** The default branch's plain name. */
  default?: string;
  /** The default branch's refs that exist here: the remote's, the local one, or both. */
  defaultRefs: string[];
}

const USUAL_DEFAULTS = ['main', 'master', 'trunk', 'develop'];

export async function readBranches({ root }: Repository): Promise<Branches> {
  const format = '--format=%(HEAD)%(refname) %(symref)';
  const listing = await git(root, ['for-each-ref', format, 'refs/heads', 'refs/remotes/origin']);
  const refs = new Map<string, string>();
  let checkedOut: string | undefined;
  for (const line of listing.toString().split('\n')) {
    const [ref = '', target = ''] = line.slice(1).split(' ');
    refs.set(ref, target);
    if (line.startsWith('*')) checkedOut = ref.slice('refs/heads/'.length);
  }
  const refsOf = (name: string): string[] =>
    [`refs/remotes/origin/${name}`, `refs/heads/${name}`].filter((ref) => refs.has(ref));
  const { env } = process;
  const defaultBranch =
    env.THRESHER_DEFAULT_BRANCH ||
    env.CI_DEFAULT_BRANCH ||
    refs.get('refs/remotes/origin/HEAD')?.slice('refs/remotes/origin/'.length) ||
    USUAL_DEFAULTS.find((name) => refsOf(name).length > 0);
  // CI checks out a bare commit and names the branch in the environment.
  const current =
    env.THRESHER_BRANCH ||
    checkedOut ||
    env.GITHUB_HEAD_REF ||
    env.GITHUB_REF_NAME ||
    env.CI_COMMIT_REF_NAME ||
    undefined;
  return { current, default: defaultBranch, defaultRefs: defaultBranch ? refsOf(defaultBranch) : [] };
}

export const FULL_COMMIT_ID = /^(?:[\da-f]{40}|[\da-f]{64})$/i;

/** Undefined where no such commit is here. A name that looks like an option stays a name. */
export function resolveCommit({ root }: Repository, ref: string): Promise<string | undefined> {
  return askGit(root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
}

export function isCi(): boolean {
  return !/^(?:|0|false)$/i.test(process.env.CI ?? '');
}

/** A pull request's branch may be called `main` too, in a fork. What it records must never count as ours. */
export function isOnDefaultBranch(branches: Branches): boolean {
  const isPullRequest = Boolean(process.env.GITHUB_HEAD_REF || process.env.CI_MERGE_REQUEST_IID);
  return !isPullRequest && branches.current !== undefined && branches.current === branches.default;
}
