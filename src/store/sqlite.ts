// Kysely over a SQLite file. Only `exec` and prepared statements are used, which `node:sqlite` has too.
import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import {
  CompiledQuery,
  type DatabaseConnection,
  Kysely,
  SqliteAdapter,
  type SqliteDatabase,
  SqliteDriver,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from 'kysely';
import type { Database } from './tables.ts';

export const BUSY_TIMEOUT_MS = 30_000;

export type Connection = DatabaseSyncInstance;

export function connect(file: string): Connection {
  return new DatabaseSync(file, { timeout: BUSY_TIMEOUT_MS });
}

/** A transaction that reads before it writes cannot wait for the lock, so ours take it at the start. */
class ImmediateDriver extends SqliteDriver {
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('begin immediate'));
  }
}

export function queryBuilder(connection: Connection): Database {
  const database: SqliteDatabase = {
    get inTransaction() {
      return connection.isTransaction;
    },
    // Kysely calls this only if it ran a query, so the connection's owner closes it instead.
    close: () => {},
    prepare(text) {
      const statement = connection.prepare(text);
      return {
        reader: statement.columns().length > 0,
        all: (parameters) => statement.all(...parameters),
        run: (parameters) => statement.run(...parameters),
        iterate: (parameters) => statement.iterate(...parameters),
      };
    },
  };
  return new Kysely({
    dialect: {
      createAdapter: () => new SqliteAdapter(),
      createDriver: () => new ImmediateDriver({ database }),
      createIntrospector: (db) => new SqliteIntrospector(db),
      createQueryCompiler: () => new SqliteQueryCompiler(),
    },
  });
}
