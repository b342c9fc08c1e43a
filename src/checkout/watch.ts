import { type FSWatcher, statSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ThresherError } from '../model/errors.ts';
import { isGenerated } from '../model/generated.ts';
import { ancestorsOf, childOf } from '../model/paths.ts';
import { type Checkout, readCheckout } from './checkout.ts';
import type { Repository } from './repository.ts';

/** An editor or a formatter saves in several steps. */
const SETTLING_MS = 100;
const NEVER_WATCHED = /(?:^|\/)(?:\.git|node_modules)$/;

/**
 * Waits until git's view of the files differs from `known`, which may be at once, and returns the paths that
 * do. Each folder is watched by itself, since a recursive watch would go through all that git ignores.
 */
export async function nextChange(
  repository: Repository,
  known: Checkout['files'],
  signal: AbortSignal,
): Promise<string[]> {
  const watchers = new Map<string, FSWatcher>();
  let wake = (): void => {};
  let failure: unknown;
  const watchFolder = (folder: string): void => {
    if (watchers.has(folder) || NEVER_WATCHED.test(folder) || isGenerated(`${folder}/`)) return;
    try {
      const absolute = join(repository.root, folder);
      if (!statSync(absolute, { throwIfNoEntry: false })?.isDirectory()) return;
      const watcher = watch(absolute, (_event, name) => {
        // Git does not list a new folder until it holds a file.
        if (name) watchFolder(childOf(folder, name));
        wake();
      });
      watchers.set(
        folder,
        watcher.on('error', () => wake()),
      );
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') failure = error;
    }
  };
  const stop = (): void => wake();
  signal.addEventListener('abort', stop);
  try {
    for (const folder of new Set(['', ...[...known.keys()].flatMap(ancestorsOf)])) watchFolder(folder);
    // A save may be under way at the first look too.
    for (let hasSettled = false; !signal.aborted; hasSettled = true) {
      if (failure) throw cannotWatch(failure);
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const { files, untracked } = await readCheckout(repository);
      const differs = (path: string): boolean =>
        files.get(path) !== known.get(path) &&
        !(isGenerated(path) && (untracked.has(path) || !files.has(path)));
      const changed = [...new Set([...known.keys(), ...files.keys()])].filter(differs);
      if (changed.length === 0) await woken;
      else if (hasSettled) return changed;
      await sleep(SETTLING_MS);
    }
    throw new ThresherError('interrupted', 'Interrupted.');
  } finally {
    signal.removeEventListener('abort', stop);
    for (const watcher of watchers.values()) watcher.close();
  }
}

function cannotWatch(cause: unknown): ThresherError {
  const message = `The folders cannot be watched (${(cause as NodeJS.ErrnoException).code}). On Linux, raise fs.inotify.max_user_watches.`;
  return new ThresherError('usage', message, { cause });
}
