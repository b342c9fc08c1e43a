import { askGit, tryGit } from '../checkout/git.ts';
import {
  type Branches,
  isCi,
  isOnDefaultBranch,
  type Repository,
  resolveCommit,
} from '../checkout/repository.ts';

/** The commit that the change starts from, or why there is none and how to mend that. */
export type Base = { commit: string; ref: string } | { commit?: undefined; problem: string };

export const LAST_COMPLETED = 'the last commit whose tests completed';

const NONE_COMPLETED =
  'no earlier commit of the default branch has a completed run. Keep THRESHER_STATE_DIR between jobs, or name the base with --base';

export interface BaseRequest {
  ref: string | undefined;
  branches: Branches;
  /** The default branch's commits whose tests ran to their end, newest first. */
  completedCommits(): Promise<string[]>;
}

export async function findBase(repository: Repository, request: BaseRequest): Promise<Base> {
  const base = await search(repository, request);
  if (!repository.isShallow) return base;
  if (base.commit === undefined ? base.problem === NONE_COMPLETED : await isWhole(repository, base))
    return base;
  return {
    problem:
      'this clone is too shallow to show the change. Run `git fetch --unshallow`, or check out with `fetch-depth: 0`',
  };
}

/** A later merge base may hide behind a cut in the history, unless this one is the tip itself or no cut lies above it. */
async function isWhole(
  repository: Repository,
  { commit, ref }: { commit: string; ref: string },
): Promise<boolean> {
  if (ref === LAST_COMPLETED) return true;
  const tip = await resolveCommit(repository, ref);
  if (tip === undefined || tip === commit) return tip === commit;
  return (await askGit(repository.root, ['rev-list', '--max-parents=0', 'HEAD', tip, `^${commit}`])) === '';
}

async function search(repository: Repository, request: BaseRequest): Promise<Base> {
  const { branches } = request;
  const { env } = process;
  const named = request.ref || env.THRESHER_BASE_REF;
  if (named) return firstMergeBase(repository, named, [named, `origin/${named}`]);
  const target = env.GITHUB_BASE_REF || env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME;
  if (target)
    return firstMergeBase(repository, target, [`refs/remotes/origin/${target}`, `refs/heads/${target}`]);
  if (isCi() && isOnDefaultBranch(branches))
    return lastCompleted(repository, await request.completedCommits());
  if (branches.default === undefined)
    return { problem: 'no default branch was found. Name the base with --base' };
  return firstMergeBase(repository, branches.default, branches.defaultRefs);
}

async function firstMergeBase(repository: Repository, name: string, refs: readonly string[]): Promise<Base> {
  for (const ref of refs) {
    const commit = await mergeBaseWith(repository, ref);
    if (commit) return { commit, ref: ref.replace(/^refs\/(?:heads|remotes)\//, '') };
    if (await resolveCommit(repository, ref)) {
      return { problem: `${name} and HEAD have no commit in common. Name another base with --base` };
    }
  }
  const branch = name.replace(/^origin\//, '');
  return {
    problem: `the base ${name} is not in this clone. Run \`git fetch origin +${branch}:refs/remotes/origin/${branch}\`, or name another with --base`,
  };
}

/** Of several, only one on the branch's own line was tested as that branch. A merged pull request has two. */
async function mergeBaseWith({ root }: Repository, ref: string): Promise<string | undefined> {
  const bases =
    (await askGit(root, ['merge-base', '--all', '--end-of-options', ref, 'HEAD']))?.split('\n') ?? [];
  if (bases.length < 2) return bases[0];
  const line = await askGit(root, ['rev-list', '--first-parent', '--end-of-options', ref, '--']);
  return (
    line?.split('\n').find((commit) => bases.includes(commit)) ??
    askGit(root, ['merge-base', '--octopus', ...bases])
  );
}

/**
 * The commit before this one will not do: its run may have been cancelled, and its change never tested.
 * Nor will this one, or a job that is started again would take its own failures for old ones.
 */
async function lastCompleted(repository: Repository, commits: readonly string[]): Promise<Base> {
  const head = await resolveCommit(repository, 'HEAD');
  const earlier = commits.filter((commit) => commit !== head);
  for (const commit of earlier) {
    const { status } = await tryGit(repository.root, ['merge-base', '--is-ancestor', commit, 'HEAD']);
    if (status === 0) return { commit, ref: LAST_COMPLETED };
  }
  return {
    problem:
      earlier.length > 0 ? 'no commit with a completed run is an ancestor of this one' : NONE_COMPLETED,
  };
}
