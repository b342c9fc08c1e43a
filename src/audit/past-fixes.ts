import { askGit, tryGit } from '../checkout/git.ts';
import { isTestSide } from '../model/test-side.ts';
import { PLAIN_DIFF } from './scratch-copy.ts';

export interface PastFix {
  commit: string;
  subject: string;
  sources: string[];
}

const MOST_SEARCHED = 200;

/** Recent commits that call themselves a fix, and changed both sources and tests. */
export async function findPastFixes(root: string, isSource: (path: string) => boolean): Promise<PastFix[]> {
  const search = ['--no-merges', `--max-count=${MOST_SEARCHED}`, '-i', '-E', '--grep=fix|bug|regression'];
  const form = ['-z', '--name-only', '--no-renames', '--no-show-signature', '--format=%x01%H%x00%s'];
  const log = (await askGit(root, ['log', ...search, ...form, 'HEAD', '--'])) ?? '';
  return log.split('\x01').flatMap((entry) => {
    const [commit = '', subject = '', ...paths] = entry.split(/\0\n?/);
    const sources = paths.filter(isSource);
    return sources.length > 0 && paths.some(isTestSide) ? [{ commit, subject, sources }] : [];
  });
}

/** Empty where git lacks the commit's parent or its files. */
export async function patchUndoing(root: string, { commit, sources }: PastFix): Promise<Buffer> {
  const paths = sources.map((path) => `:(literal)${path}`);
  const { status, stdout } = await tryGit(root, [...PLAIN_DIFF, commit, `${commit}^`, '--', ...paths]);
  return status === 0 ? stdout : Buffer.alloc(0);
}
