import { sql } from 'kysely';
import { DAY_MS } from '../model/triage.ts';
import { inTurn } from './lock.ts';
import {
  MOST_RECORDINGS_READ,
  type NewRecording,
  type RecordingKey,
  type StoredRecordings,
} from './store.ts';
import type { Database } from './tables.ts';
import { storable } from './text.ts';

/** Each one that is kept costs every selection a comparison with its tree. */
const MOST_KEPT = 16;
/** A recording that the latest run did not use may serve again, after a revert or a switch of branch. */
const MOST_IDLE_KEPT = { whole: 6, shard: 1 };
const LONGEST_IDLE_MS = 30 * DAY_MS;

export async function readRecordings(
  db: Database,
  key: RecordingKey,
  scopes: readonly string[],
  had: readonly string[] = [],
): Promise<StoredRecordings> {
  const ofSuite = db
    .selectFrom('recordings')
    .where((where) => where.and({ repo: storable(key.repo), suite: key.suite }))
    .where('scope', 'in', scopes.map(storable));
  // The empty ID is there because SQL allows no empty list.
  const unlessHad = sql<Uint8Array | null>`case when id in (${sql.join(['', ...had])}) then null else packed end`;
  const rows = await ofSuite
    .select(['id', 'recorded_at', unlessHad.as('packed')])
    .where('environment', '=', key.environment)
    .orderBy('recorded_at', 'desc')
    .limit(MOST_RECORDINGS_READ)
    .execute();
  const recordings = rows.map(({ id, recorded_at, packed }) => {
    return { id, recordedAt: new Date(Number(recorded_at)), packed: packed ?? new Uint8Array() };
  });
  const other = recordings.length > 0 ? undefined : await ofSuite.select('id').limit(1).executeTakeFirst();
  return { recordings, areOnlyElsewhere: other !== undefined };
}

export function saveRecording(db: Database, isShared: boolean, recording: NewRecording): Promise<void> {
  const { id, suite, environment, tree, trusted, worth, packed, shard = '' } = recording;
  const repo = storable(recording.repo);
  const scope = storable(recording.scope);
  const branch = storable(recording.branch ?? '');
  const now = recording.recordedAt.getTime();
  const group = { repo, suite, environment, scope, shard };
  // What a branch relied on says nothing of what the default branch needs.
  const own = isShared && !trusted ? { repo, trusted: 0 } : { repo };
  return inTurn(db, repo, async (transaction) => {
    const row = {
      ...group,
      id,
      branch,
      tree,
      trusted: Number(trusted),
      recorded_at: now,
      used_at: now,
      worth_ms: 0,
      packed,
    };
    await transaction
      .insertInto('recordings')
      .values(row)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    for (const [used, worth_ms] of worth)
      await transaction
        .updateTable('recordings')
        .set({ used_at: now, worth_ms })
        .where((where) => where.and({ ...own, id: used }))
        .execute();

    const others = await transaction
      .selectFrom('recordings')
      .select('id')
      .where((where) => where.and(group))
      .where('id', '!=', id)
      .orderBy('used_at', 'desc')
      .orderBy('worth_ms', 'desc')
      .execute();
    const inUse = others.filter((other) => worth.has(other.id)).length;
    const dropped = others
      .slice(Math.min(MOST_KEPT - 1, inUse + MOST_IDLE_KEPT[shard ? 'shard' : 'whole']))
      .map((other) => other.id);
    await transaction
      .deleteFrom('recordings')
      .where((where) => where.and(own))
      .where((where) =>
        where.or([
          where('used_at', '<', now - LONGEST_IDLE_MS),
          ...dropped.map((one) => where('id', '=', one)),
        ]),
      )
      .execute();
  });
}
