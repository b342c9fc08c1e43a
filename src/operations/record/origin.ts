// Works out what a recorded run tested, and whether it may speak for the default branch.
import { type Checkout, treeId } from '../../checkout/checkout.ts';
import { askGit, tryGit } from '../../checkout/git.ts';
import {
  FULL_COMMIT_ID,
  isCi,
  isOnDefaultBranch,
  type Repository,
  readBranches,
  resolveCommit,
} from '../../checkout/repository.ts';
import { ThresherError } from '../../model/errors.ts';
import { isGenerated } from '../../model/generated.ts';
import type { NewRun } from '../../store/store.ts';

export interface OriginRequest {
  branch?: string;
  /** The caller vouches that the default branch was tested as committed. */
  main?: boolean;
  commit?: string;
  base?: string;
}

export type Origin = Pick<NewRun, 'commit' | 'baseCommit' | 'tree' | 'branch' | 'trusted'> & {
  warnings: string[];
};

export async function readOrigin(
  repository: Repository,
  checkout: Checkout,
  request: OriginRequest,
): Promise<Origin> {
  const [branches, head] = await Promise.all([readBranches(repository), resolveCommit(repository, 'HEAD')]);
  const commit = request.commit === undefined ? head : await namedCommit(repository, request.commit);
  const branch = request.branch ?? (request.main ? branches.default : undefined) ?? branches.current;
  const warnings: string[] = [];

  let trusted: boolean;
  let testedBranch = branch;
  if (request.main) {
    // With the names equal, only a pull request can make this false.
    trusted = isOnDefaultBranch({ ...branches, current: '', default: '' });
    if (!trusted) {
      testedBranch = request.branch ?? branches.current;
      warnings.push('--main is ignored, because this job tests a pull request.');
    }
  } else {
    trusted =
      isOnDefaultBranch(branches) &&
      branch === branches.default &&
      commit === head &&
      (await isAsCommitted(checkout));
  }

  const baseCommit =
    request.base === undefined ? undefined : await mergeBase(repository, request.base, commit);
  if (request.base !== undefined && !baseCommit) {
    warnings.push(
      `--base ${request.base} has no merge base with the tested commit here, so none is stored. Fetch both with their history.`,
    );
  }
  // The working tree says nothing of a run on another commit. But CI tests a pull request merged with its base.
  const isHere = commit === head || (isCi() && commit === (await mergedCommit(repository)));
  const tree = isHere ? treeId(checkout) : undefined;
  return { commit, baseCommit, tree, branch: testedBranch, trusted, warnings };
}

/** A full ID need not be here: a shallow clone of a merge commit lacks the pull request's head. */
async function namedCommit(repository: Repository, ref: string): Promise<string> {
  const commit = FULL_COMMIT_ID.test(ref) ? ref.toLowerCase() : await resolveCommit(repository, ref);
  if (commit) return commit;
  throw new ThresherError('usage', `--commit "${ref}" is no commit in this repository. Give its full ID.`);
}

/** Read from the commit itself, since a shallow clone hides its parents. */
async function mergedCommit({ root }: Repository): Promise<string | undefined> {
  return (await askGit(root, ['cat-file', 'commit', 'HEAD']))?.match(
    /^tree \w+\nparent \w+\nparent (\w+)/,
  )?.[1];
}

async function mergeBase(repository: Repository, ref: string, commit?: string): Promise<string | undefined> {
  const base = await resolveCommit(repository, ref);
  return base && commit ? askGit(repository.root, ['merge-base', base, commit]) : undefined;
}

async function isAsCommitted({ root, untracked }: Checkout): Promise<boolean> {
  if ([...untracked].some((path) => !isGenerated(path))) return false;
  const { status } = await tryGit(root, ['diff', '--quiet', '--ignore-submodules=untracked', 'HEAD', '--']);
  return status === 0;
}
