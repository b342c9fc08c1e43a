// The store over any SQL database. Nothing here or in what it calls is particular to SQLite or PostgreSQL.
import { sql } from 'kysely';
import { readRecordings, saveRecording } from './recordings.ts';
import type { OpenFailure, Store } from './store.ts';
import type { Database } from './tables.ts';
import { storable } from './text.ts';

/** `explain` turns whatever the database throws into the error that callers see. */
export function createSqlStore(db: Database, explain: (error: unknown) => Error): Store {
  const explained = <Value>(work: Promise<Value>): Promise<Value> =>
    work.catch((error: unknown) => Promise.reject(explain(error)));
  // `select` only reads, and should not pay for loading the code that writes or unpacks.
  const writing = (): Promise<typeof import('./save-run.ts')> => import('./save-run.ts');
  const history = (): Promise<typeof import('./history.ts')> => import('./history.ts');
  return {
    saveRun: (run) => explained(writing().then(({ saveRun }) => saveRun(db, run))),
    openFailures: (repo, branch) => explained(openFailures(db, repo, branch)),
    fileDurations: (repo) => explained(fileDurations(db, repo)),
    completedCommits: (repo, variant, limit) => explained(completedCommits(db, repo, variant, limit)),
    recentRuns: (filter, limit) =>
      explained(history().then(({ recentRuns }) => recentRuns(db, filter, limit))),
    findTests: (filter, text) => explained(history().then(({ findTests }) => findTests(db, filter, text))),
    testHistory: (filter, testId, limit) =>
      explained(history().then(({ testHistory }) => testHistory(db, filter, testId, limit))),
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
