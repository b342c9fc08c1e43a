// Gives a CI job's clone the base of its change, and enough history for the stored traces and results.
import { findBase } from '../change/base.ts';
import { askGit } from '../checkout/git.ts';
import { FULL_COMMIT_ID, openRepository, type Repository, resolveCommit } from '../checkout/repository.ts';
import { messageOf } from '../model/errors.ts';
import { capture, type Invocation } from '../system/process.ts';
import type { Caller } from './workspace.ts';

/** The first is what traces get: one of an older commit counts as absent, so its tests run and renew it. */
const DEPTHS = [100, 1000];
const TIMEOUT_MS = 5 * 60_000;
const NO_NAME = /^[\da-f]{7,64}$|^HEAD\b|^refs\/(?!heads\/|tags\/)|[~^:@]/i;

/**
 * @param base a branch, a tag or a commit; undefined where the history before HEAD is all that is wanted
 * @returns what to give as the base, and a warning where fetching failed
 */
export async function fetchHistory(
  base: string | undefined,
  { cwd, signal }: Caller,
): Promise<{ base?: string; warning?: string }> {
  let repository = await openRepository(cwd);
  const { root } = repository;
  const { refspec, fetched } = await sourceOf(base, repository, signal);
  const fetch = async (...options: string[]): Promise<void> => {
    const head = repository.isShallow ? await resolveCommit(repository, 'HEAD') : undefined;
    const wanted = [refspec, head].flatMap((name) => name || []);
    if (wanted.length === 0) return;
    const { status, stderr } = await capture({
      argv: [
        'git',
        'fetch',
        '--quiet',
        '--no-tags',
        '--no-recurse-submodules',
        ...options,
        'origin',
        ...wanted,
      ],
      cwd: root,
      ...unattended(signal),
    });
    if (status !== 0) throw new Error(stderr.trim().split('\n')[0]);
    repository = await openRepository(cwd);
  };
  const isEnough = async (): Promise<boolean> => {
    const request = {
      ref: fetched ?? 'HEAD',
      branches: { defaultRefs: [] },
      completedCommits: async () => [],
    };
    return !repository.isShallow || (await findBase(repository, request)).commit !== undefined;
  };

  try {
    if (!repository.isShallow) {
      await fetch();
      return { base: fetched };
    }
    // `--depth` would also cut a deeper clone back.
    const present = Number(await askGit(root, ['rev-list', '--count', '--first-parent', 'HEAD']));
    for (const depth of DEPTHS) {
      await fetch(`--depth=${Math.max(depth, present)}`);
      if (await isEnough()) return { base: fetched };
    }
    await fetch('--unshallow');
    return { base: fetched };
  } catch (error) {
    if (signal.aborted) throw error;
    return { base, warning: `The history was not fetched, so more tests may run: ${messageOf(error)}` };
  }
}

/** What to fetch for a base, and what it is called afterwards. */
async function sourceOf(
  base: string | undefined,
  repository: Repository,
  signal: AbortSignal,
): Promise<{ refspec?: string; fetched?: string }> {
  if (base && FULL_COMMIT_ID.test(base))
    return {
      refspec: (await resolveCommit(repository, base)) && !repository.isShallow ? undefined : base,
      fetched: base,
    };
  if (!base || NO_NAME.test(base)) return { fetched: base };
  const name = base.replace(/^(?:origin|refs\/heads|refs\/tags)\//, '');
  const [branch, tag] = [`refs/heads/${name}`, `refs/tags/${name}`];
  const isTag =
    base === tag || (base === name && (await listRemote(repository, signal, branch, tag)) === tag);
  // A runner that keeps its clone keeps an old copy of the branch too.
  const fetched = isTag ? tag : `refs/remotes/origin/${name}`;
  return { refspec: `+${isTag ? tag : branch}:${fetched}`, fetched };
}

/** The first of these that the remote has. Where it cannot be asked, the fetch will say why. */
async function listRemote(
  { root }: Repository,
  signal: AbortSignal,
  ...refs: string[]
): Promise<string | undefined> {
  const { stdout } = await capture({
    argv: ['git', 'ls-remote', 'origin', ...refs],
    cwd: root,
    ...unattended(signal),
  });
  return refs.find((ref) => stdout.includes(`\t${ref}\n`));
}

function unattended(signal: AbortSignal): Pick<Invocation, 'env' | 'signal'> {
  return {
    env: { GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' },
    signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
  };
}

/** In a container the checkout belongs to another user, and git refuses it. */
export async function trustCheckout(folder: string): Promise<void> {
  const { stderr } = await capture({ argv: ['git', 'rev-parse', '--git-dir'], cwd: folder });
  if (!stderr.includes('safe.directory')) return;
  const { env } = process;
  const index = Number(env.GIT_CONFIG_COUNT ?? 0);
  env[`GIT_CONFIG_KEY_${index}`] = 'safe.directory';
  env[`GIT_CONFIG_VALUE_${index}`] = folder;
  env.GIT_CONFIG_COUNT = String(index + 1);
}
