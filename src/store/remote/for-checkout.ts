// A server's store as one checkout uses it. Traces that can serve nobody else stay here, and the server's are cached.
// Outside CI, its runs and open failures are told from those of other checkouts.
import { readdirSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { isCi } from '../../checkout/repository.ts';
import { digest, readBytes, writeAtomically } from '../../system/files.ts';
import { isBranchScope, ownBranch, type RecordingKey, type Store, type StoredRecordings } from '../store.ts';
import type { Server } from './address.ts';
import { createRemoteStore } from './remote-store.ts';

export interface LocalState {
  stateDir: string;
  hasStore(): boolean;
  openStore(): Promise<Store>;
}

export function forCheckout(server: Server, state: LocalState): Store {
  const remote = createRemoteStore(server, !isCi());
  const checkoutId = isCi() ? undefined : digest(JSON.stringify([hostname(), state.stateDir]));
  let opened: Promise<Store> | undefined;
  const local = (): Promise<Store> => (opened ??= state.openStore());
  return {
    ...remote,
    checkoutId,
    saveRun: (run) => remote.saveRun(run.ciRunId === undefined ? { ...run, checkoutId } : run),
    async openFailures(repo, branch, onlyTrusted) {
      const shared = await remote.openFailures(repo, branch, onlyTrusted);
      const own =
        checkoutId === undefined ? [] : await remote.openFailures(repo, ownBranch(branch, checkoutId));
      return [...new Map([...shared, ...own].map((failure) => [failure.testId, failure])).values()];
    },
    async saveRecording(recording) {
      const isForOthers = recording.trusted ? await remote.mayWriteMain() : isBranchScope(recording.scope);
      await (isForOthers ? remote : await local()).saveRecording(recording);
    },
    async recordings(key, scopes) {
      const folder = join(state.stateDir, 'cache', 'server', digest(JSON.stringify([server.url, key])));
      const shared = scopes.filter((scope) => scope === '' || isBranchScope(scope));
      const found = [await throughCache(remote, folder, key, shared)];
      if (state.hasStore()) found.push(await (await local()).recordings(key, scopes));
      const recordings = found.flatMap((each) => each.recordings);
      return {
        recordings: recordings.sort((one, other) => other.recordedAt.getTime() - one.recordedAt.getTime()),
        areOnlyElsewhere: recordings.length === 0 && found.some(({ areOnlyElsewhere }) => areOnlyElsewhere),
      };
    },
    close: async () => (await opened?.catch(() => undefined))?.close(),
  };
}

/** A recording never changes, so the server is always asked which ones hold, and sends each only once. */
async function throughCache(
  remote: Store,
  folder: string,
  key: RecordingKey,
  scopes: readonly string[],
): Promise<StoredRecordings> {
  const cached = readCache(folder);
  const stored = await remote.recordings(key, scopes, [...cached.keys()]);
  const recordings = stored.recordings.map((one) => ({ ...one, packed: cached.get(one.id) ?? one.packed }));
  try {
    const kept = recordings.map(({ id, packed }) => ({ id, packed, name: nameOf(id, packed) }));
    for (const { id, packed, name } of kept) if (!cached.has(id)) writeAtomically(join(folder, name), packed);
    for (const name of readdirSync(folder))
      if (!kept.some((one) => one.name === name)) rmSync(join(folder, name));
  } catch {
    // A cache that cannot be written costs only time.
  }
  return { ...stored, recordings };
}

/** Leaves out a file that does not hold what its name says. */
function readCache(folder: string): Map<string, Uint8Array> {
  const cached = new Map<string, Uint8Array>();
  try {
    for (const name of readdirSync(folder)) {
      const [id = '', packed] = [name.split('.')[0], readBytes(join(folder, name))];
      if (packed && name === nameOf(id, packed)) cached.set(id, packed);
    }
  } catch {
    // There is none yet.
  }
  return cached;
}

function nameOf(id: string, packed: Uint8Array): string {
  return `${id}.${digest(packed)}`;
}
