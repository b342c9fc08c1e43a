// One packed row for each variant, so that ranking reads no runs: a version byte, then deflated JSON.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { type Past, type TrackRecords, track } from '../model/track-record.ts';
import { DAY_MS } from '../model/triage.ts';
import type { NewRun } from './store.ts';
import type { Database } from './tables.ts';

const FORMAT = 1;
const FORGOTTEN_AFTER_MS = 365 * DAY_MS;

export async function readTrackRecords(db: Database, repo: string, variant: string): Promise<TrackRecords> {
  const row = await db
    .selectFrom('track_records')
    .select('packed')
    .where((where) => where.and({ repo, variant }))
    .executeTakeFirst();
  if (!row) return new Map();
  if (row.packed[0] !== FORMAT)
    throw new Error(`track records are packed in format ${row.packed[0]}, unknown to this release`);
  return new Map(JSON.parse(inflateRawSync(row.packed.subarray(1)).toString()));
}

/** Any run counts, trusted or not: a track record orders tests, and never makes one look unaffected. */
export async function updateTrackRecords(db: Database, run: NewRun): Promise<void> {
  const { repo, variant, results, startedAt, source } = run;
  const records = await readTrackRecords(db, repo, variant);
  const whole = new Set(run.wholeFiles);
  track(records, {
    results,
    startedAt,
    // A report does not say whether its files ran whole, and is believed unless it has lost tests.
    isWhole: (file, tests, before) =>
      whole.has(file) || (tests >= before && (before > 0 || source === 'record')),
  });
  const recent = [...records].filter(([, { seenAt }]) => startedAt.getTime() - seenAt < FORGOTTEN_AFTER_MS);
  const packed = Buffer.concat([Uint8Array.of(FORMAT), deflateRawSync(JSON.stringify(recent))]);
  await db
    .insertInto('track_records')
    .values({ repo, variant, packed })
    .onConflict((conflict) => conflict.columns(['repo', 'variant']).doUpdateSet({ packed }))
    .execute();
}

/** A pass after a retry is no failure in a track record, so it is none to discount. */
export async function countFlakes(db: Database, repo: string, variant: string): Promise<Past['flakes']> {
  const rows = await db
    .selectFrom('flakes')
    .select(({ fn }) => ['test_id', fn.countAll().as('count')])
    .where((where) => where.and({ repo, variant }))
    .where('proof', '!=', 'retry')
    .groupBy('test_id')
    .execute();
  return new Map(rows.map(({ test_id, count }) => [test_id, Number(count)]));
}
