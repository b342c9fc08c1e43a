// Which part of the history a question is about.
import { ThresherError } from '../../model/errors.ts';
import { windowStart } from '../../model/triage.ts';
import { counted, listed } from '../../model/wording.ts';
import type { RunFilter, Store } from '../../store/store.ts';
import { askStore, locateHistory } from '../workspace.ts';

export interface Scope {
  cwd: string;
  repo?: string;
  branch?: string;
  variant?: string;
  /** 0 for all history. */
  windowDays?: number;
}

/** Nothing is `found` where nothing was ever stored. */
export async function askHistory<Value>(
  { cwd, repo: given, branch, variant, windowDays }: Scope,
  ask: (store: Store, filter: RunFilter) => Promise<Value>,
): Promise<{ repo: string; found?: Value }> {
  const { repo, state } = await locateHistory(cwd, given);
  const filter = { repo, branch, variant, since: windowStart(windowDays) };
  return { repo, found: await askStore(state, (store) => ask(store, filter)) };
}

export function scopeOf({ repo, branch, variant }: RunFilter): string {
  return `${repo}${branch === undefined ? '' : ` on ${branch}`}${variant ? ` in variant ${variant}` : ''}`;
}

/** @param matches the IDs that hold the text */
export function oneTestAmong(matches: readonly string[], text: string, where: string): string {
  // `test_total` means that test, though `test_total_with_tax` holds the text too.
  const ending = matches.filter((id) => id === text || id.endsWith(`::${text}`));
  const [id, ...others] = ending.length === 1 ? ending : matches;
  if (id !== undefined && others.length === 0) return id;
  throw new ThresherError(
    'usage',
    id === undefined
      ? `No test matches "${text}" ${where}. Try a shorter part of its file or name.`
      : `"${text}" matches ${counted(matches.length, 'test')}: ${listed(matches, 5)}. Give more of the ID.`,
  );
}
