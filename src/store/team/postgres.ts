import { Kysely, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import { messageOf, ThresherError } from '../../model/errors.ts';
import { type OpenDatabase, refuseNewer } from '../database.ts';
import { migrate } from '../migrations.ts';
import type { Database } from '../tables.ts';

/** "thresher" in ASCII, as the key of the advisory lock that migrators take. */
const MIGRATION_LOCK = sql.raw("x'7468726573686572'::bigint");

export async function openPostgres(url: URL, connections: number): Promise<OpenDatabase> {
  const name = `the PostgreSQL database ${url.host}${url.pathname}`;
  const pool = new pg.Pool({
    connectionString: url.href,
    application_name: 'thresher',
    max: connections,
    keepAlive: true,
    connectionTimeoutMillis: 10_000,
    statement_timeout: 60_000,
    // A replica that freezes in a transaction would keep its repository's other writers waiting.
    idle_in_transaction_session_timeout: 30_000,
  });
  // A lost connection fails the query that needs it. As an event with no listener it would end the process.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  const db: Database = new Kysely({ dialect: new PostgresDialect({ pool }) });
  const explain = (error: unknown): Error => {
    if (error instanceof ThresherError) return error;
    // A host with several addresses fails with one error for each, and no message of its own.
    const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    return new ThresherError('store_failed', `Cannot use ${name}: ${cause}.`, { cause: error });
  };
  try {
    refuseNewer(await migrateInTurn(db), `The PostgreSQL database ${url.host}${url.pathname}`);
  } catch (error) {
    await db.destroy();
    throw explain(error);
  }
  return { db, name, explain, close: () => db.destroy() };
}

function migrateInTurn(db: Database): Promise<number> {
  return db.transaction().execute(async (transaction) => {
    await sql`set local statement_timeout = 0`.execute(transaction);
    await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(transaction);
    return migrate(transaction);
  });
}
