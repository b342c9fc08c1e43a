// A server's database: a shared store, and what only a server keeps.
import { sql } from 'kysely';
import { ThresherError } from '../../model/errors.ts';
import type { UsedFile } from '../../model/trace.ts';
import type { OpenDatabase } from '../database.ts';
import { selectionOf, selectionOutlines } from '../run-selections.ts';
import { createSqlStore } from '../sql-store.ts';
import type { Store } from '../store.ts';
import type { Database } from '../tables.ts';
import { askRecordings, trustedRecordings } from './evidence.ts';
import { prune } from './retention.ts';
import { createToken, findToken, listTokens, revokeToken } from './tokens.ts';

const QUERIES = {
  createToken,
  findToken,
  listTokens,
  revokeToken,
  trustedRecordings,
  askRecordings: askRecordings<UsedFile[]>,
  selectionOf,
  selectionOutlines,
  prune,
  /** Sorted. */
  async repositories(db: Database): Promise<string[]> {
    return (await db.selectFrom('repositories').select('repo').execute()).map(({ repo }) => repo).sort();
  },
  /** That of the latest trusted run. */
  async defaultBranch(db: Database, repo: string): Promise<string | undefined> {
    const trusted = db
      .selectFrom('runs')
      .select('branch')
      .where((where) => where.and({ repo, trusted: 1 }));
    return (await trusted.orderBy('started_at', 'desc').limit(1).executeTakeFirst())?.branch;
  },
  async ping(db: Database): Promise<void> {
    await sql`select 1`.execute(db);
  },
};

type Bound<Query> = Query extends (db: Database, ...args: infer Args) => infer Value
  ? (...args: Args) => Value
  : never;

export type TeamDatabase = { [Name in keyof typeof QUERIES]: Bound<(typeof QUERIES)[Name]> } & {
  name: string;
  store: Store;
};

export interface DatabaseSettings {
  /** `postgresql://…` or `sqlite:PATH`. */
  databaseUrl: string;
  connections: number;
}

/** Applies the migrations that are missing. */
export async function openTeamDatabase(settings: DatabaseSettings): Promise<TeamDatabase> {
  return bind(await open(settings), true);
}

/** A checkout's own store, to be served to its owner. */
export async function openLocalDatabase(file: string): Promise<TeamDatabase> {
  return bind(await (await import('../sqlite-database.ts')).openSqlite(file), false);
}

function bind(database: OpenDatabase, isShared: boolean): TeamDatabase {
  const bound = Object.entries(QUERIES).map(([name, query]) => {
    const ask = query as (db: Database, ...args: unknown[]) => Promise<unknown>;
    return [
      name,
      (...args: unknown[]) =>
        ask(database.db, ...args).catch((error: unknown) => Promise.reject(database.explain(error))),
    ];
  });
  return { ...Object.fromEntries(bound), name: database.name, store: createSqlStore(database, isShared) };
}

async function open({ databaseUrl, connections }: DatabaseSettings): Promise<OpenDatabase> {
  const file = /^sqlite:(.+)/s.exec(databaseUrl)?.[1];
  if (file) return (await import('../sqlite-database.ts')).openSqlite(file, true);
  // Tools that are built on SQLAlchemy name their driver in the scheme.
  const url = URL.parse(databaseUrl.replace(/^postgres(?:ql)?(?:\+\w+)?:/i, 'postgresql:'));
  if (url?.protocol === 'postgresql:') return (await import('./postgres.ts')).openPostgres(url, connections);
  throw new ThresherError(
    'usage',
    'THRESHER_DATABASE_URL is neither postgresql://USER:PASSWORD@HOST/NAME nor sqlite:PATH. In a password, write / as %2F and # as %23.',
  );
}
