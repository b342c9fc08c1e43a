import { describe, onTestFinished } from 'vitest';
import { query } from '../../bench/team/postgres.ts';
import type { NewRun, Store } from '../../src/store/store.ts';
import { openTeamDatabase } from '../../src/store/team/index.ts';
import { describeWithPostgres, testServer } from '../support/server.ts';
import { newStore } from './runs.ts';

const EMPTY_TABLES = `do $$ declare name text; begin
  for name in select tablename from pg_tables where schemaname = 'public' and tablename != 'schema_version'
  loop execute 'delete from ' || name; end loop; end $$`;

/** Runs the same tests on each kind of store. `body` gets a way to make one that holds the given runs. */
export function describeEachStore(body: (storeWith: (...runs: NewRun[]) => Promise<Store>) => void) {
  const using = (open: () => Promise<Store>) =>
    body(async (...runs) => {
      const store = await open();
      for (const each of runs) await store.saveRun(each);
      return store;
    });
  describe('SQLite', () => using(newStore));
  describe('a server', () => using(async () => (await testServer()).store()));
  describeWithPostgres('PostgreSQL', (cluster) => {
    let databaseUrl: string | undefined;
    using(async () => {
      databaseUrl ??= await (await cluster()).createDatabase();
      await query(databaseUrl, EMPTY_TABLES);
      const { store } = await openTeamDatabase({ databaseUrl, connections: 2 });
      onTestFinished(() => store.close());
      return store;
    });
  });
}
