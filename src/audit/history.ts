import { git } from '../checkout/git.ts';
import type { Repository } from '../checkout/repository.ts';
import { ThresherError } from '../model/errors.ts';

export interface PastCommit {
  commit: string;
  parent: string;
  subject: string;
  /** What differs from the parent. */
  paths: string[];
}

const PAGE = 500;

/** The last commits of the first-parent line that are wanted, oldest first. A merge counts as one. */
export async function lastCommits(
  { root, isShallow }: Repository,
  count: number,
  isWanted: (commit: PastCommit) => boolean,
): Promise<PastCommit[]> {
  if (isShallow)
    throw new ThresherError(
      'usage',
      'This clone is shallow, so its commits cannot be replayed. Run `git fetch --unshallow`.',
    );
  const form = ['-z', '--name-only', '--no-renames', '--no-show-signature', '--format=%x01%H%x00%P%x00%s'];
  const found: PastCommit[] = [];
  for (let skip = 0, isMore = true; isMore && found.length < count; skip += PAGE) {
    const page = ['--first-parent', '-m', `--skip=${skip}`, `--max-count=${PAGE}`];
    const entries = (await git(root, ['log', ...page, ...form, 'HEAD', '--']))
      .toString()
      .split('\x01')
      .slice(1);
    isMore = entries.length === PAGE;
    for (const entry of entries) {
      const [commit = '', parents = '', subject = '', ...paths] = entry.split(/\0\n?/);
      const past = { commit, parent: parents.replace(/ .*/, ''), subject, paths: paths.filter(Boolean) };
      if (past.parent && isWanted(past)) found.push(past);
    }
  }
  return found.slice(0, count).reverse();
}
