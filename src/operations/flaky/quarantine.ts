// Puts tests in quarantine by hand, and takes them out.
import { readBranches } from '../../checkout/repository.ts';
import { unique } from '../../model/collections.ts';
import { EMPTY_CONFIG } from '../../model/config.ts';
import { ThresherError } from '../../model/errors.ts';
import { DAY_MS, type QuarantineEntry, windowStart } from '../../model/triage.ts';
import type { PastFailure, Store } from '../../store/store.ts';
import { distinctWays, isInForce } from '../../triage/quarantine.ts';
import { askHistory, oneTestAmong, type Scope } from '../history/scope.ts';
import { locateHistory, withStore } from '../workspace.ts';

export interface Quarantined {
  test: string;
  status: 'active' | 'expired' | 'released';
  /** Null where the policy added it. */
  ticket: string | null;
  reason: string | null;
  source: QuarantineEntry['source'];
  added_at: string;
  expires_at: string;
  /** The failures that are excused. */
  signatures: string[];
  /** In a row on the default branch. */
  passes: number;
  /** A test plan leaves it out. `thresher run` does not. */
  disabled: boolean;
}

type TestRequest = Pick<Scope, 'cwd' | 'repo'> & { test: string };

export interface Terms {
  ticket: string;
  expires?: Date;
  reason?: string;
  disabled?: boolean;
}

export type AddRequest = TestRequest & Terms;

export async function addToQuarantine(request: AddRequest): Promise<Quarantined & { warnings: string[] }> {
  const { repo, state, repository } = await locateHistory(request.cwd, request.repo);
  const branches = repository && (await readBranches(repository));
  const { current = '', default: main = '' } = branches ?? {};
  return withStore(state, async (store) => {
    const matches = await store.findTests({ repo }, request.test);
    const isUnseen = matches.length === 0 && /.::./.test(request.test);
    const testId = isUnseen ? request.test : oneTestAmong(matches, request.test, `in the history of ${repo}`);
    const warnings = isUnseen ? [`No stored run has ${testId}. Check that this is its whole ID.`] : [];
    return { ...(await putInQuarantine(store, { repo, testId }, request, { current, main })), warnings };
  });
}

/**
 * It covers the ways in which the test has flaked, and the way in which it last failed here or on the default branch. On
 * any other, its latest failure may be that branch's regression. In a shared store so may another branch's flake.
 */
export async function putInQuarantine(
  store: Store,
  { repo, testId }: { repo: string; testId: string },
  { ticket, reason, expires, disabled }: Terms,
  { current, main }: { current?: string; main?: string } = {},
): Promise<Quarantined> {
  const addedAt = new Date();
  const expiresAt = expires ?? new Date(addedAt.getTime() + EMPTY_CONFIG.flaky.quarantineDays * DAY_MS);
  const held = (await store.quarantine(repo)).find(
    (entry) => entry.testId === testId && isInForce(entry, addedAt),
  );
  // A new ticket or date must not excuse a failure that has come up since.
  if (held && held.ways.length > 0) {
    const renewed = { ...held, ticket, reason, source: 'manual' as const, expiresAt, disabled };
    await store.saveQuarantine(repo, [renewed]);
    return toQuarantined(renewed);
  }
  const filter = { repo, since: windowStart() };
  const own = store.isShared && current === main ? undefined : current;
  const flakes = (await store.flakes(filter)).filter(
    (flake) => flake.testId === testId && (!store.isShared || flake.trusted || (own && flake.branch === own)),
  );
  const places = [
    ...(own === undefined ? [] : [{ branch: own }]),
    store.isShared ? { onlyTrusted: true } : { branch: main },
  ];
  let latest: PastFailure | undefined;
  for (const place of places) latest ??= (await store.pastFailures({ ...filter, ...place }, testId))[0];
  const entry: QuarantineEntry = {
    testId,
    ticket,
    reason,
    source: 'manual',
    addedAt,
    expiresAt,
    ways: distinctWays([latest?.way, ...flakes.map(({ way }) => way)]),
    passes: 0,
    disabled,
  };
  await store.saveQuarantine(repo, [entry]);
  return toQuarantined(entry);
}

export async function release(store: Store, repo: string, held: QuarantineEntry): Promise<Quarantined> {
  const entry = { ...held, releasedAt: new Date() };
  await store.saveQuarantine(repo, [entry]);
  return toQuarantined(entry);
}

export async function removeFromQuarantine(request: TestRequest): Promise<Quarantined> {
  const { test } = request;
  const { found } = await askHistory(request, async (store, { repo }) => {
    const held = (await store.quarantine(repo)).filter(({ releasedAt }) => !releasedAt);
    const matches = held.filter(({ testId }) => testId.toLowerCase().includes(test.toLowerCase()));
    const id = oneTestAmong(
      matches.map(({ testId }) => testId),
      test,
      'in quarantine',
    );
    return release(store, repo, matches.find(({ testId }) => testId === id) as QuarantineEntry);
  });
  if (found) return found;
  throw new ThresherError('usage', `No test is in quarantine here, so "${test}" cannot be removed.`);
}

/** The next to expire first. */
export async function listQuarantine(
  request: Pick<Scope, 'cwd' | 'repo'> & { all?: boolean },
): Promise<{ repo: string; tests: Quarantined[] }> {
  const { repo, found = [] } = await askHistory(request, (store, filter) => store.quarantine(filter.repo));
  return { repo, tests: found.map(toQuarantined).filter(({ status }) => request.all || status === 'active') };
}

export function toQuarantined(entry: QuarantineEntry): Quarantined {
  return {
    test: entry.testId,
    status: isInForce(entry, new Date()) ? 'active' : entry.releasedAt ? 'released' : 'expired',
    ticket: entry.ticket || null,
    reason: entry.reason ?? null,
    source: entry.source,
    added_at: entry.addedAt.toISOString(),
    expires_at: entry.expiresAt.toISOString(),
    signatures: unique(entry.ways.map(({ signature }) => signature)),
    passes: entry.passes,
    disabled: entry.disabled === true,
  };
}
