// The same requests to a server with 2 million results and to one with 20 million, and what a result takes on disk.
import { createRemoteStore } from '../src/store/remote/remote-store.ts';
import { openTeamDatabase } from '../src/store/team/index.ts';
import { CLI, printHeader, printRow, raceRequests } from './measure.ts';
import { query, startPostgres } from './team/postgres.ts';
import { ADMIN_TOKEN, type Replica, request, startReplica } from './team/replica.ts';
import { resultsOf, runOf } from './team/suite.ts';

const TESTS = 10_000;
const SIZES = [200, 2000];
const ROUNDS = 15;
/** Both have had a run every hour, so the larger has a longer past. */
const HOUR_MS = 3_600_000;

interface Filled {
  runs: number;
  databaseUrl: string;
  replica: Replica;
}

const cluster = await startPostgres();

async function fill(runs: number): Promise<Filled> {
  const databaseUrl = await cluster.createDatabase();
  const { store } = await openTeamDatabase({ databaseUrl, connections: 1 });
  const start = Date.now() - runs * HOUR_MS;
  for (let run = 0; run < runs; run++)
    await store.saveRun(runOf('shop', run, TESTS, new Date(start + run * HOUR_MS)));
  await store.close();
  await query(databaseUrl, 'vacuum analyze');
  return { runs, databaseUrl, replica: await startReplica(CLI, databaseUrl) };
}

/** With indexes, and with the room that updates have left behind. */
async function bytesOf({ databaseUrl }: Filled): Promise<{ perPass: number; perResult: number }> {
  const [row] = await query<{ perPass: number; perResult: number }>(
    databaseUrl,
    `select (select sum(pg_total_relation_size(relid)) from pg_stat_user_tables
               where relname not in ('non_passes', 'open_failures'))::float / sum(passed) as "perPass",
            (select sum(pg_total_relation_size(relid)) from pg_stat_user_tables)::float
               / sum(passed + failed + skipped) as "perResult" from runs`,
  );
  return row as NonNullable<typeof row>;
}

const filled: Filled[] = [];
try {
  for (const runs of SIZES) filled.push(await fill(runs));
  const bytes = await Promise.all(filled.map(bytesOf));
  printHeader('', '2 million', '20 million', 'Ratio');
  const print = (title: string, [small = 0, large = 0]: number[]): void =>
    printRow(title, small.toFixed(1), large.toFixed(1), (large / small).toFixed(2));
  const compare = async (
    title: string,
    ready: (one: Filled, round: number) => () => Promise<unknown>,
  ): Promise<void> =>
    print(title, await raceRequests(ROUNDS, ...filled.map((one) => (round: number) => ready(one, round))));
  const get =
    ({ replica }: Filled, path: string) =>
    (): Promise<unknown> =>
      request(`${replica.url}/v1/projects/shop/${path}`);

  await compare('Triage of a run, ms', (one, round) => get(one, `triage?ci_run_id=${one.runs - 1 - round}`));
  await compare("A test's latest 100 results, ms", (one, round) => {
    const { id } = resultsOf(one.runs - 100, TESTS).find((result) =>
      result.id.endsWith(`[${2 * one.runs + round}]`),
    ) ?? { id: '' };
    return get(one, `tests/${encodeURIComponent(id)}/history?from=2000-01-01T00:00:00Z`);
  });
  await compare('The slowest tests of 7 days, ms', (one) => get(one, 'tests/slowest'));
  await compare('Upload of 10,000 results, ms', ({ runs, replica }, round) => {
    const run = runOf('shop', runs + round, TESTS);
    return () => createRemoteStore({ url: replica.url, token: ADMIN_TOKEN }).saveRun(run);
  });
  print(
    'Bytes for each passing result',
    bytes.map(({ perPass }) => perPass),
  );
  print(
    'Bytes for each result, with the rows of failures and skips',
    bytes.map(({ perResult }) => perResult),
  );
} finally {
  for (const { replica } of filled) await replica.stop();
  await cluster.remove();
}
