import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Checkout, readCheckout, toRepositoryPath } from '../checkout/checkout.ts';
import {
  type Branches,
  isCi,
  isOnDefaultBranch,
  openRepository,
  type Repository,
  readBranches,
  repositoryName,
} from '../checkout/repository.ts';
import { messageOf, ThresherError } from '../model/errors.ts';
import { hasStore, openChosenStore } from '../store/open.ts';
import { hasServer } from '../store/remote/address.ts';
import type { Store } from '../store/store.ts';

/** What every operation on a checkout is given by its caller. */
export interface Caller {
  cwd: string;
  signal: AbortSignal;
  /** Says what is going on during long work. Each message replaces the last. */
  progress(message: string): void;
}

export interface Workspace extends Caller {
  repository: Repository;
  branches: Branches;
  /** Before the checkout was listed. */
  startedAt: Date;
  /** Still being listed, so that other git commands can run beside it. */
  checkout: Promise<Checkout>;
}

export async function openWorkspace({ cwd, signal, progress }: Caller): Promise<Workspace> {
  const repository = await openRepository(cwd);
  const startedAt = new Date();
  const checkout = readCheckout(repository);
  // Whoever awaits it gets its error; until then the error must not count as unhandled.
  checkout.catch(() => {});
  const branches = await readBranches(repository);
  // Git gives the root without links, and paths are held against that.
  return { cwd: realpathSync(cwd), signal, progress, repository, startedAt, checkout, branches };
}

/** A path as the user typed it, from the repository's root. Undefined outside the repository. */
export function fromRoot(
  { repository, cwd }: Pick<Workspace, 'repository' | 'cwd'>,
  path = '.',
): string | undefined {
  return toRepositoryPath(repository.root, resolve(cwd, path));
}

export type State = Pick<Repository, 'stateDir'>;

/** Whose history is meant. A server's can be read with no checkout, as the last job of a matrix does. */
export async function locateHistory(
  cwd: string,
  given?: string,
): Promise<{ repo: string; state: State; repository?: Repository }> {
  const named = given ?? (process.env.THRESHER_REPO || undefined);
  try {
    const repository = await openRepository(cwd);
    return { repo: named ?? (await repositoryName(repository)), state: repository, repository };
  } catch (error) {
    if (!hasServer()) throw error;
    if (named === undefined)
      throw new ThresherError('usage', `${messageOf(error)} Or name the repository with --repo.`);
    // Only traces are kept there, and none is read without a checkout.
    return { repo: named, state: { stateDir: cwd } };
  }
}

export async function withStore<Value>(
  { stateDir }: State,
  use: (store: Store) => Promise<Value>,
): Promise<Value> {
  const store = await openChosenStore(stateDir);
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}

/** Undefined where nothing was ever stored. */
export async function askStore<Value>(
  repository: State,
  ask: (store: Store) => Promise<Value>,
): Promise<Value | undefined> {
  return hasServer() || hasStore(repository.stateDir) ? withStore(repository, ask) : undefined;
}

/** In a shared store, the default branch's CI goes by nothing that a pull request or a laptop wrote. */
export function wantsOnlyTrusted({ isShared }: Store, branches: Branches): boolean {
  return isShared && isCi() && isOnDefaultBranch(branches);
}
