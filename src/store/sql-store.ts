// The store over any SQL database. Nothing here or in what it calls is particular to SQLite or PostgreSQL.
import { sql } from 'kysely';
import type { Past } from '../model/track-record.ts';
import type { OpenDatabase } from './database.ts';
import { readRecordings, saveRecording } from './recordings.ts';
import type { OpenFailure, Store } from './store.ts';
import type { Database } from './tables.ts';
import { storable } from './text.ts';
import { countFlakes, readTrackRecords } from './track-records.ts';

type Queries = typeof import('./queries.ts');

export function createSqlStore({ db, explain, close }: OpenDatabase, isShared = false): Store {
  const explained = <Value>(work: Promise<Value>): Promise<Value> =>
    work.catch((error: unknown) => Promise.reject(explain(error)));
  // `select` only reads, and should not pay for loading the code that writes or unpacks.
  const lazily =
    <Args extends unknown[], Value>(
      pick: (all: Queries) => (db: Database, ...args: Args) => Promise<Value>,
    ) =>
    (...args: Args): Promise<Value> =>
      explained(import('./queries.ts').then((all) => pick(all)(db, ...args)));
  return {
    isShared,
    saveRun: lazily((all) => (db, run) => all.saveRun(db, isShared, run)),
    openFailures: (...args) => explained(openFailures(db, ...args)),
    past: (repo, variant, onlyTrusted) => explained(past(db, storable(repo), storable(variant), onlyTrusted)),
    failingOrder: lazily((all) => all.failingOrder),
    saveShadowResult: lazily((all) => all.saveShadowResult),
    shadowRuns: lazily((all) => all.shadowRuns),
    completedCommits: (repo, variant, limit) => explained(completedCommits(db, repo, variant, limit)),
    recentRuns: lazily((all) => all.recentRuns),
    findTests: lazily((all) => all.findTests),
    testHistory: lazily((all) => all.testHistory),
    testTallies: lazily((all) => all.testTallies),
    resultsOf: lazily((all) => all.resultsOf),
    pastFailures: lazily((all) => all.pastFailures),
    failures: lazily((all) => all.failuresOf),
    investigate: lazily((all) => all.investigate),
    addRechecks: lazily((all) => all.addRechecks),
    flakes: lazily((all) => all.readFlakes),
    saveDetections: lazily((all) => all.saveDetections),
    detections: lazily((all) => all.readDetections),
    quarantine: lazily((all) => all.readQuarantine),
    saveQuarantine: lazily((all) => all.saveQuarantine),
    flakyPolicy: lazily((all) => all.readFlakyPolicy),
    saveFlakyPolicy: lazily((all) => all.saveFlakyPolicy),
    saveRecording: (recording) => explained(saveRecording(db, isShared, recording)),
    recordings: (...args) => explained(readRecordings(db, ...args)),
    saveCoverage: lazily((all) => all.saveCoverage),
    coverage: (repo) => explained(coverage(db, repo)),
    close: () => explained(close()),
  };
}

async function openFailures(
  db: Database,
  repo: string,
  branch = '',
  onlyTrusted = false,
): Promise<OpenFailure[]> {
  const rows = await db
    .selectFrom('open_failures')
    .select(['test_id', 'file'])
    .distinct()
    .where('repo', '=', storable(repo))
    .where('branch', '=', storable(branch))
    .$if(onlyTrusted, (query) => query.where('trusted', '=', 1))
    .execute();
  // Sorted here, since each database has its own collation.
  return rows
    .map(({ test_id, file }) => (file === null ? { testId: test_id } : { testId: test_id, file }))
    .sort((one, other) => (one.testId < other.testId ? -1 : 1));
}

async function coverage(db: Database, repo: string): Promise<Uint8Array[]> {
  const rows = await db.selectFrom('coverage').select('packed').where('repo', '=', storable(repo)).execute();
  return rows.map(({ packed }) => packed);
}

async function fileDurations(db: Database, repo: string): Promise<Map<string, number>> {
  const rows = await db
    .selectFrom('file_durations')
    .select(['file', 'duration_ms'])
    .where('repo', '=', storable(repo))
    .execute();
  return new Map(rows.map(({ file, duration_ms }) => [file, duration_ms]));
}

async function past(db: Database, repo: string, variant: string, onlyTrusted = false): Promise<Past> {
  const table = onlyTrusted ? 'trusted_track_records' : 'track_records';
  return {
    records: await readTrackRecords(db, table, repo, variant),
    flakes: await countFlakes(db, repo, variant, onlyTrusted),
    fileDurations: onlyTrusted ? new Map() : await fileDurations(db, repo),
  };
}

async function completedCommits(
  db: Database,
  repo: string,
  variant: string,
  limit: number,
): Promise<string[]> {
  const rows = await db
    .selectFrom('runs')
    .select('commit_id')
    .where('repo', '=', storable(repo))
    .where('variant', '=', storable(variant))
    // Spelled out: a partial index is not used for a bound parameter.
    .where(sql<boolean>`trusted = 1 and complete = 1`)
    .where('commit_id', 'is not', null)
    .groupBy('commit_id')
    .orderBy(({ fn }) => fn.max('started_at'), 'desc')
    .orderBy(({ fn }) => fn.max('id'), 'desc')
    .limit(limit)
    .execute();
  return rows.flatMap(({ commit_id }) => commit_id ?? []);
}
