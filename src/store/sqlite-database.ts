import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, ThresherError } from '../model/errors.ts';
import { type OpenDatabase, refuseNewer } from './database.ts';
import {
  BUSY_TIMEOUT_MS,
  type Connection,
  connect,
  queryBuilder,
  RESULT_CODE,
  resultCodeOf,
} from './sqlite.ts';
import { type Database, SCHEMA_VERSION } from './tables.ts';

/** `isShared` is for a server, which must not lose an upload that it has acknowledged. */
export async function openSqlite(file: string, isShared = false): Promise<OpenDatabase> {
  let connection: Connection | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true });
    connection = connect(file);
    return await databaseOver(connection, file, isShared);
  } catch (error) {
    connection?.close();
    throw explain(file, error);
  }
}

async function databaseOver(connection: Connection, file: string, isShared: boolean): Promise<OpenDatabase> {
  const db = queryBuilder(connection);
  let version = readVersion(connection);
  if (version < SCHEMA_VERSION) version = await upgrade(connection, db);
  refuseNewer(version, file, isShared ? '' : ', or set THRESHER_STATE_DIR to another folder');
  // In WAL mode this cannot corrupt the file; a power cut may lose the last upload.
  connection.exec(`pragma synchronous = ${isShared ? 'full' : 'normal'}`);
  return {
    db,
    name: file,
    explain: (error) => explain(file, error),
    async close() {
      await db.destroy();
      if (connection.isOpen) connection.close();
    },
  };
}

/** Takes no write lock, so a reader never waits for a writer. */
function readVersion(connection: Connection): number {
  const hasTable = connection
    .prepare("select 1 from sqlite_schema where name = 'schema_version'")
    .all().length;
  return hasTable ? (connection.prepare('select version from schema_version').all()[0]?.version ?? 0) : 0;
}

async function upgrade(connection: Connection, db: Database): Promise<number> {
  await switchToWal(connection);
  const { migrate } = await import('./migrations.ts');
  return db.transaction().execute(migrate);
}

/** The switch ignores the busy timeout where two processes try it at once. It lasts, so it is made once. */
async function switchToWal(connection: Connection): Promise<void> {
  const deadline = Date.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      connection.prepare('pragma journal_mode = wal').all();
      return;
    } catch (error) {
      if (resultCodeOf(error) !== RESULT_CODE.busy || Date.now() > deadline) throw error;
      await sleep(5 + Math.random() * 20);
    }
  }
}

function explain(file: string, error: unknown): ThresherError {
  if (error instanceof ThresherError) return error;
  const message = `The store ${file} cannot be used: ${messageOf(error)}. ${nextStep(error)}`;
  return new ThresherError('store_failed', message, { cause: error });
}

function nextStep(error: unknown): string {
  switch (resultCodeOf(error)) {
    case RESULT_CODE.busy:
      return 'Another process holds its lock; try again when that has ended.';
    case RESULT_CODE.corrupt:
    case RESULT_CODE.notADatabase:
      return 'Move the file away to start a new history.';
    case RESULT_CODE.full:
      return 'Free some disk space and try again.';
    default:
      return 'Check that you may write to it and its folder, or set THRESHER_STATE_DIR to another folder.';
  }
}
