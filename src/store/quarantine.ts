import type { FlakyPolicy } from '../model/config.ts';
import { isFailure } from '../model/result.ts';
import type { QuarantineEntry } from '../model/triage.ts';
import { digest } from '../system/files.ts';
import { inTurn } from './lock.ts';
import type { NewRun } from './store.ts';
import { type Database, inBatches } from './tables.ts';
import { storable } from './text.ts';

export async function readQuarantine(db: Database, repo: string): Promise<QuarantineEntry[]> {
  const rows = await db
    .selectFrom('quarantine')
    .selectAll()
    .where('repo', '=', storable(repo))
    .orderBy('expires_at')
    .orderBy('added_at')
    .execute();
  return rows.map((row) => ({
    testId: row.test_id,
    ticket: row.ticket,
    reason: row.reason ?? undefined,
    source: row.source,
    addedAt: new Date(Number(row.added_at)),
    expiresAt: new Date(Number(row.expires_at)),
    releasedAt: row.released_at === null ? undefined : new Date(Number(row.released_at)),
    ways: JSON.parse(row.ways),
    passes: row.passes,
    disabled: row.disabled === 1 || undefined,
  }));
}

export function saveQuarantine(
  db: Database,
  repo: string,
  entries: readonly QuarantineEntry[],
): Promise<void> {
  return inTurn(db, storable(repo), async (transaction) => {
    for (const entry of entries) {
      const { testId, ticket, reason, source, addedAt, expiresAt, releasedAt, ways, passes, disabled } =
        entry;
      const row = {
        test_id: storable(testId),
        ticket: storable(ticket),
        reason: reason === undefined ? null : storable(reason),
        source,
        added_at: addedAt.getTime(),
        expires_at: expiresAt.getTime(),
        released_at: releasedAt?.getTime() ?? null,
        ways: JSON.stringify(ways),
        passes,
        disabled: Number(disabled === true),
      };
      await transaction
        .insertInto('quarantine')
        .values({ ...row, repo: storable(repo), test_key: digest(row.test_id) })
        .onConflict((conflict) => conflict.columns(['repo', 'test_key']).doUpdateSet(row))
        .execute();
    }
  });
}

export async function readFlakyPolicy(db: Database, repo: string): Promise<FlakyPolicy | undefined> {
  const row = await db
    .selectFrom('flaky_policies')
    .select('policy')
    .where('repo', '=', storable(repo))
    .executeTakeFirst();
  return row && JSON.parse(row.policy);
}

export async function saveFlakyPolicy(db: Database, repo: string, given: FlakyPolicy): Promise<void> {
  const policy = JSON.stringify(given);
  await db
    .insertInto('flaky_policies')
    .values({ repo: storable(repo), policy })
    .onConflict((conflict) => conflict.column('repo').doUpdateSet({ policy }))
    .execute();
}

/** Counts the passes in a row that a release waits for. A pass that needed a retry starts the count again. */
export async function countPasses(
  db: Database,
  { repo, trusted, startedAt, results }: NewRun,
): Promise<void> {
  if (!trusted) return;
  const held = (await readQuarantine(db, repo)).filter(
    ({ releasedAt, addedAt }) => !releasedAt && addedAt <= startedAt,
  );
  if (held.length === 0) return;
  const ids = new Set(held.map(({ testId }) => testId));
  const own = results.filter(({ id, outcome }) => ids.has(id) && outcome !== 'skipped');
  const unsteady = own.filter(({ outcome, passedAfterRetry }) => isFailure(outcome) || passedAfterRetry);
  const ofRepo = db.updateTable('quarantine').where('repo', '=', repo);
  for (const keys of inBatches(own.map(({ id }) => digest(id))))
    await ofRepo
      .set((row) => ({ passes: row('passes', '+', 1) }))
      .where('test_key', 'in', keys)
      .execute();
  for (const keys of inBatches(unsteady.map(({ id }) => digest(id))))
    await ofRepo.set({ passes: 0 }).where('test_key', 'in', keys).execute();
}
