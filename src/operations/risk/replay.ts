// Walks the default branch's history, one pull request or commit at a time.
import { join } from 'node:path';
import { LOG_FORMAT, readPatches } from '../../change/log.ts';
import { askGit, git } from '../../checkout/git.ts';
import type { LoggedChange } from '../../model/logged-change.ts';
import { grouped } from '../../model/wording.ts';
import { enter, type FileAccount, type Ledger } from '../../risk/changes/ledger.ts';
import { BUILD_ID } from '../../system/bundle.ts';
import { readText, writeAtomically } from '../../system/files.ts';
import type { Workspace } from '../workspace.ts';

type Place = Pick<Workspace, 'repository' | 'signal' | 'progress'>;

/** Older ones say little of today's code. */
const MOST_COMMITS = 20_000;

/**
 * @param onChange gets each change while the ledger still ends before it. The first holds all that is older than the rest.
 * @returns the ledger at `tip`
 */
export async function replay(
  place: Place,
  tip: string,
  onChange: (change: LoggedChange, ledger: Ledger) => void,
): Promise<Ledger> {
  const { root } = place.repository;
  const ledger: Ledger = new Map();
  const start = await askGit(root, ['rev-list', '--first-parent', `--skip=${MOST_COMMITS}`, '-1', tip]);
  let count = 0;
  const take = (change: LoggedChange): void => {
    if (++count % 500 === 0) place.progress(`reading history (${grouped(count)} commits so far)`);
    onChange(change, ledger);
    enter(ledger, change);
  };
  if (start) {
    const nothing = (await git(root, ['hash-object', '-t', 'tree', '--stdin'], '')).toString().trim();
    await readPatches({ root, signal: place.signal }, ['diff', nothing, start], (change) =>
      take({ ...change, at: 0 }),
    );
  }
  await readLine(place, start ? `${start}..${tip}` : tip, take);
  keepLedger(place, tip, ledger);
  return ledger;
}

/** Goes on from the one that was last kept, where that lies on the way. */
export async function ledgerAt(place: Place, tip: string): Promise<Ledger> {
  const kept = readKept(place);
  const line =
    kept &&
    (await askGit(place.repository.root, [
      'rev-list',
      '--first-parent',
      '--boundary',
      `${kept.tip}..${tip}`,
    ]));
  if (!kept || (kept.tip !== tip && !line?.includes(`-${kept.tip}`))) return replay(place, tip, () => {});
  const ledger = new Map(kept.accounts);
  if (kept.tip === tip) return ledger;
  await readLine(place, `${kept.tip}..${tip}`, (change) => enter(ledger, change));
  keepLedger(place, tip, ledger);
  return ledger;
}

/** Along first parents each patch applies to the one before, and a merge is its whole pull request. */
function readLine(
  { repository: { root }, signal }: Place,
  range: string,
  onChange: (change: LoggedChange) => void,
): Promise<void> {
  const line = ['--first-parent', '--diff-merges=first-parent', '--reverse', '--sparse', '--no-notes'];
  return readPatches({ root, signal }, ['log', LOG_FORMAT, ...line, range], onChange);
}

function pathOf({ repository }: Place): string {
  return join(repository.stateDir, 'cache', BUILD_ID, 'ledger.json');
}

function readKept(place: Place): { tip: string; accounts: [string, FileAccount][] } | undefined {
  try {
    return JSON.parse(readText(pathOf(place)) ?? '');
  } catch {
    return undefined;
  }
}

function keepLedger(place: Place, tip: string, ledger: Ledger): void {
  // A shallow clone may be deepened.
  if (place.repository.isShallow) return;
  try {
    writeAtomically(pathOf(place), JSON.stringify({ tip, accounts: [...ledger] }));
  } catch {
    // A cache that cannot be written costs only time.
  }
}
