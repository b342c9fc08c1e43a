import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, ThresherError } from '../model/errors.ts';
import { type OpenDatabase, refuseNewer } from './database.ts';
import { BUSY_TIMEOUT_MS, type Connection, connect, queryBuilder } from './sqlite.ts';
import { type Database, SCHEMA_VERSION } from './tables.ts';

// By SQLite's own texts, since the driver leaves the result code off the errors of a statement that returns rows.
const IS_LOCKED = /database is locked/;
const IS_DAMAGED = /malformed|file is not a database/;
const IS_FULL = /disk is full|ENOSPC|EDQUOT/;
/** This is all that SQLite says where a full disk has no room for its `-shm` file. */
const IS_IO_ERROR = /disk I\/O error/;

/** `isShared` is for a server, which must not lose an upload that it has acknowledged. */
export async function openSqlite(file: string, isShared = false): Promise<OpenDatabase> {
  let connection: Connection | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true });
    connection = connect(file);
    return await databaseOver(connection, file, isShared);
  } catch (error) {
    connection?.close();
    throw explain(file, isShared, error);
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
    explain: (error) => explain(file, isShared, error),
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
      connection.exec('pragma journal_mode = wal');
      return;
    } catch (error) {
      if (!IS_LOCKED.test(messageOf(error)) || Date.now() > deadline) throw error;
      await sleep(5 + Math.random() * 20);
    }
  }
}

function explain(file: string, isShared: boolean, error: unknown): ThresherError {
  if (error instanceof ThresherError) return error;
  const message = `The store ${file} cannot be used: ${messageOf(error)}. ${nextStep(messageOf(error), isShared)}`;
  return new ThresherError('store_failed', message, { cause: error });
}

function nextStep(cause: string, isShared: boolean): string {
  if (IS_LOCKED.test(cause)) return 'Another process holds its lock; try again when that has ended.';
  if (IS_FULL.test(cause)) return 'Free some disk space and try again.';
  if (IS_IO_ERROR.test(cause)) return 'Check that its disk is not full.';
  if (IS_DAMAGED.test(cause))
    return isShared
      ? 'Restore a backup, or move the file away to start with no history and no tokens.'
      : 'Move the file away to start a new history.';
  return 'Check that you may write to it and its folder, or set THRESHER_STATE_DIR to another folder.';
}
