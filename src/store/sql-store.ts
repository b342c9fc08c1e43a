// The store over any SQL database. Nothing here or in what it calls is particular to SQLite or PostgreSQL.
import { sql } from 'kysely';
import type { Past } from '../model/track-record.ts';
import { failingOrder } from './file-orders.ts';
import { readRecordings, saveRecording } from './recordings.ts';
import type { OpenFailure, Store } from './store.ts';
import type { Database } from './tables.ts';
import { storable } from './text.ts';
import { countFlakes, readTrackRecords } from './track-records.ts';

type Queries = typeof import('./queries.ts');

/** `explain` turns whatever the database throws into the error that callers see. */
export function createSqlStore(db: Database, explain: (error: unknown) => Error): Store {
  const explained = <Value>(work: Promise<Value>): Promise<Value> =>
    work.catch((error: unknown) => Promise.reject(explain(error)));
  // `select` only reads, and should not pay for loading the code that writes or unpacks.
  const later =
    <Args extends unknown[], Value>(
      pick: (all: Queries) => (db: Database, ...args: Args) => Promise<Value>,
    ) =>
    (...args: Args): Promise<Value> =>
      explained(import('./queries.ts').then((all) => pick(all)(db, ...args)));
  return {
    saveRun: later((all) => all.saveRun),
    openFailures: (repo, branch) => explained(openFailures(db, repo, branch)),
    fileDurations: (repo) => explained(fileDurations(db, repo)),
    past: (repo, variant) => explained(past(db, storable(repo), storable(variant))),
    failingOrder: (run) => explained(failingOrder(db, run)),
    saveShadowResult: later((all) => all.saveShadowResult),
    shadowRuns: later((all) => all.shadowRuns),
    completedCommits: (repo, variant, limit) => explained(completedCommits(db, repo, variant, limit)),
    recentRuns: later((all) => all.recentRuns),
    findTests: later((all) => all.findTests),
    testHistory: later((all) => all.testHistory),
    async *runsWithResults(filter) {
      try {
        yield* (await import('./queries.ts')).searchedRuns(db, filter);
      } catch (error) {
        throw explain(error);
      }
    },
    pastFailures: later((all) => all.pastFailures),
    failures: later((all) => all.failuresOf),
    investigate: later((all) => all.investigate),
    addRechecks: later((all) => all.addRechecks),
    flakes: later((all) => all.readFlakes),
    saveDetections: later((all) => all.saveDetections),
    detections: later((all) => all.readDetections),
    quarantine: later((all) => all.readQuarantine),
    saveQuarantine: later((all) => all.saveQuarantine),
    saveRecording: (recording) => explained(saveRecording(db, recording)),
    recordings: (key, scopes) => explained(readRecordings(db, key, scopes)),
    close: () => explained(db.destroy()),
  };
}

async function openFailures(db: Database, repo: string, branch = ''): Promise<OpenFailure[]> {
  const rows = await db
    .selectFrom('open_failures')
    .select(['test_id', 'file'])
    .distinct()
    .where('repo', '=', storable(repo))
    .where('branch', '=', storable(branch))
    .execute();
  // Sorted here, since each database has its own collation.
  return rows
    .map(({ test_id, file }) => (file === null ? { testId: test_id } : { testId: test_id, file }))
    .sort((one, other) => (one.testId < other.testId ? -1 : 1));
}

async function fileDurations(db: Database, repo: string): Promise<Map<string, number>> {
  const rows = await db
    .selectFrom('file_durations')
    .select(['file', 'duration_ms'])
    .where('repo', '=', storable(repo))
    .execute();
  return new Map(rows.map(({ file, duration_ms }) => [file, duration_ms]));
}

async function past(db: Database, repo: string, variant: string): Promise<Past> {
  return {
    records: await readTrackRecords(db, repo, variant),
    flakes: await countFlakes(db, repo, variant),
    fileDurations: await fileDurations(db, repo),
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
