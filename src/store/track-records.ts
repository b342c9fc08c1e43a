// One packed row for each variant, so that ranking reads no runs: a version byte, then deflated JSON.

import { type Past, type TrackRecord, type TrackRecords, track } from '../model/track-record.ts';
import { DAY_MS } from '../model/triage.ts';
import { packJson, unpackJson } from './packed.ts';
import type { NewRun } from './store.ts';
import type { Database } from './tables.ts';

const FORMAT = 1;
const FORGOTTEN_AFTER_MS = 365 * DAY_MS;
/** Each upload rewrites the row, and in time nearly every test function has failed once. */
const MOST_MENDED_FUNCTIONS = 2000;

type Table = 'track_records' | 'trusted_track_records';

export async function readTrackRecords(
  db: Database,
  table: Table,
  repo: string,
  variant: string,
): Promise<TrackRecords> {
  const row = await db
    .selectFrom(table)
    .select('packed')
    .where((where) => where.and({ repo, variant }))
    .executeTakeFirst();
  return new Map(row && unpackJson<[string, TrackRecord][]>(row.packed, FORMAT, 'a track record'));
}

/**
 * Any run counts, trusted or not: a track record orders tests, and never makes one look unaffected. But under a budget
 * the order decides what runs, so in a shared store the default branch has records of its own.
 */
export async function updateTrackRecords(db: Database, run: NewRun, isShared: boolean): Promise<void> {
  if (!run.results.some(({ file }) => file !== undefined)) return;
  await updateTable(db, 'track_records', run);
  if (isShared && run.trusted) await updateTable(db, 'trusted_track_records', run);
}

async function updateTable(db: Database, table: Table, run: NewRun): Promise<void> {
  const { repo, variant, results, startedAt, source } = run;
  const records = await readTrackRecords(db, table, repo, variant);
  const whole = new Set(run.wholeFiles);
  track(records, {
    results,
    startedAt,
    // A report does not say whether its files ran whole, and is believed unless it has lost tests.
    isWhole: (file, tests, before) =>
      whole.has(file) || (tests >= before && (before > 0 || source === 'record')),
  });
  const recent = [...records].filter(([, { seenAt }]) => startedAt.getTime() - seenAt < FORGOTTEN_AFTER_MS);
  const packed = packJson(FORMAT, withinLimit(recent));
  await db
    .insertInto(table)
    .values({ repo, variant, packed })
    .onConflict((conflict) => conflict.columns(['repo', 'variant']).doUpdateSet({ packed }))
    .execute();
}

/** Drops the records of the passing functions that have broken least of late. Those then rank as their file does. */
function withinLimit(records: [string, TrackRecord][]): [string, TrackRecord][] {
  const mended = records.filter(([key, { isFailing }]) => !isFailing && key.includes('::'));
  const dropped = new Set(
    mended.sort(([, one], [, other]) => other.breaks - one.breaks).slice(MOST_MENDED_FUNCTIONS),
  );
  return records.filter((record) => !dropped.has(record));
}

/** Ranking takes these off a test's failures. A pass after a retry never counted as one, so it is left out. */
export async function countFlakes(
  db: Database,
  repo: string,
  variant: string,
  onlyTrusted: boolean,
): Promise<Past['flakes']> {
  const rows = await db
    .selectFrom('flakes')
    .select(({ fn }) => ['test_id', fn.countAll().as('count')])
    .where((where) => where.and({ repo, variant }))
    .where('proof', '!=', 'retry')
    .$if(onlyTrusted, (query) => query.where('trusted', '=', 1))
    .groupBy('test_id')
    .execute();
  return new Map(rows.map(({ test_id, count }) => [test_id, Number(count)]));
}
