import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, ThresherError } from '../model/errors.ts';
import { hasServer, serverOf } from './remote/address.ts';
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
  const loading = Promise.all([import('./sqlite-database.ts'), import('./sql-store.ts')]);
  const [{ openSqlite }, { createSqlStore }] = await loading.catch((error: unknown) => {
    const message = `The store ${file} cannot be opened, because SQLite did not load: ${messageOf(error)}. Install thresher again on this machine.`;
    throw new ThresherError('store_failed', message, { cause: error });
  });
  return createSqlStore(await openSqlite(file));
}

/** The server's store where THRESHER_SERVER names one, and else the local one. */
export async function openChosenStore(stateDir: string): Promise<Store> {
  if (!hasServer()) return openStore(stateDir);
  const { forCheckout } = await import('./remote/for-checkout.ts');
  return forCheckout(serverOf(), {
    stateDir,
    hasStore: () => hasStore(stateDir),
    openStore: () => openStore(stateDir),
  });
}
