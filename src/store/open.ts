import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, ThresherError } from '../model/errors.ts';
import type { Store } from './store.ts';

export function storePath(stateDir: string): string {
  return join(stateDir, 'results.db');
}

/** Lets a command that only reads do without SQLite, and create nothing, until there is history. */
export function hasStore(stateDir: string): boolean {
  return existsSync(storePath(stateDir));
}

/** Creates the store, or brings it up to date, where that is needed. */
export async function openStore(stateDir: string): Promise<Store> {
  const file = storePath(stateDir);
  const { openSqliteStore } = await import('./sqlite-store.ts').catch((error: unknown) => {
    const message = `The store ${file} cannot be opened, because SQLite did not load: ${messageOf(error)}. Install thresher again on this machine.`;
    throw new ThresherError('store_failed', message, { cause: error });
  });
  return openSqliteStore(file);
}
