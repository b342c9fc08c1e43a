import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { freePort, query } from '../../bench/team/postgres.ts';
import { ADMIN_TOKEN, request, startReplica } from '../../bench/team/replica.ts';
import { storm } from '../../bench/team/storm.ts';
import { DAY_MS } from '../../src/model/triage.ts';
import { SCHEMA_VERSION } from '../../src/store/tables.ts';
import { openTeamDatabase } from '../../src/store/team/index.ts';
import { REPO, result, run } from '../store/runs.ts';
import { cliPath, Project } from '../support/project.ts';
import { describeWithPostgres, SHOP, testServer } from '../support/server.ts';

async function migrate(url: string) {
  const project = new Project();
  project.env.THRESHER_DATABASE_URL = url;
  return project.thresher('server', 'migrate');
}

describeWithPostgres('replicas on PostgreSQL', (cluster) => {
  const newDatabase = async () => (await cluster()).createDatabase();

  test('store every acknowledged upload once, though one is killed and the database crashes', async () => {
    const { repeated, ...outcome } = await storm(cliPath(), await cluster(), {
      uploads: 100,
      clients: 8,
      testsPerUpload: 20,
    });
    expect(outcome).toEqual({ distinct: 80, stored: 80, faults: [] });
    expect(repeated).toBeGreaterThan(0);
  });

  test('migrate an empty database at once', async () => {
    const databaseUrl = await newDatabase();
    const opened = await Promise.all(
      Array.from({ length: 6 }, () => openTeamDatabase({ databaseUrl, connections: 1 })),
    );
    await Promise.all(opened.map(({ store }) => store.close()));
    expect(await query(databaseUrl, 'select version from schema_version')).toEqual([
      { version: SCHEMA_VERSION },
    ]);
  });

  test("refuse a newer release's database", async () => {
    const url = await newDatabase();
    expect(await migrate(url.replace('postgresql:', 'postgresql+psycopg:'))).toMatchObject({ status: 0 });
    await query(url, 'update schema_version set version = 99');
    await expect(startReplica(cliPath(), url)).rejects.toThrow(
      /exited with 1: .*was written by a newer thresher \(schema 99; this release knows \d+\)\. Upgrade thresher\./,
    );
  });

  test('answer the request that they have when they are told to stop', async () => {
    const replica = await startReplica(cliPath(), await newDatabase());
    onTestFinished(() => replica.stop('SIGKILL'));
    await request(`${replica.url}/healthz`);
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, expect: '100-continue' };
    const upload = httpRequest(`${replica.url}${SHOP}/store/saveRun`, { method: 'POST', headers });
    await once(upload, 'continue');
    const stopped = replica.stop();
    await vi.waitFor(() => expect(replica.log()).toContain('"stopping"'), 20_000);
    const [response] = await once(upload.end(JSON.stringify({ run: run(1, []) })), 'response');
    expect(await json(response)).toMatchObject({ id: 1, created: true });
    expect(await stopped).toBe(0);
    const lines = replica.log().trim().split('\n');
    expect(lines.map((line) => JSON.parse(line).message)).toEqual([
      'listening',
      'stopping',
      'request',
      'stopped',
    ]);
  });

  test('are unhealthy while the database is out of reach, and tell callers nothing of it', async () => {
    const databaseUrl = await newDatabase();
    const { send, logged } = await testServer({ databaseUrl });
    const [name, other] = [databaseUrl.split('/').at(-1), await newDatabase()];
    await query(other, `alter database ${name} allow_connections false`);
    await query(
      other,
      `select pg_terminate_backend(pid, 10000) from pg_stat_activity where datname = '${name}'`,
    );
    for (const path of ['/healthz', `${SHOP}/test-runs`])
      expect(await send('GET', path)).toMatchObject({
        status: 503,
        message: "Its database failed; the server's log has the cause.",
      });
    expect(JSON.stringify(logged)).toContain('not currently accepting connections');
    await query(other, `alter database ${name} allow_connections true`);
    expect(await send('GET', '/healthz')).toMatchObject({ status: 200 });
  });

  test('number names rightly after the database has gone back to an earlier state', async () => {
    const databaseUrl = await newDatabase();
    const [one, other] = [
      (await testServer({ databaseUrl })).store(),
      (await testServer({ databaseUrl })).store(),
    ];
    const [lost, later] = [[result('a.py::lost', 'passed')], [result('b.py::later', 'passed')]];
    await one.saveRun(run(1, lost));
    await query(databaseUrl, 'truncate names, runs, run_details, repositories');
    await other.saveRun(run(2, later));
    await one.saveRun(run(3, lost));
    expect([await one.resultsOf(REPO, 1), await other.resultsOf(REPO, 2)]).toEqual([later, lost]);
  });

  test('drop what is older than the retention, and keep the names that newer runs use', async () => {
    const databaseUrl = await newDatabase();
    const store = (await testServer({ databaseUrl })).store();
    const old = [result('a.py::kept', 'passed'), result('b.py::gone', 'failed', { message: 'boom' })];
    await store.saveRun(run(1, old, { trusted: true }));
    await store.saveRun(run(2, old, { branch: 'topic' }));
    await query(databaseUrl, `update names set used_at = ${Date.now() - 40 * DAY_MS}`);
    await store.saveRun(run(0, old.slice(0, 1), { startedAt: new Date() }));

    const { logged } = await testServer({ databaseUrl, retentionDays: 30 });
    await vi.waitFor(
      () => expect(logged).toContainEqual({ level: 'info', message: 'pruned', repo: REPO, runs: 2 }),
      20_000,
    );
    expect(await store.resultsOf(REPO, 3)).toEqual(old.slice(0, 1));
    expect(await query(databaseUrl, 'select name from names order by name')).toEqual([
      { name: 'a.py' },
      { name: 'a.py::kept' },
    ]);
    expect(
      await query(databaseUrl, 'select run_id from non_passes union select run_id from run_details'),
    ).toEqual([{ run_id: 3 }]);
    expect(await query(databaseUrl, 'select branch from open_failures')).toEqual([{ branch: 'main' }]);
  });
});

test('a database that cannot be used is named without its password', async () => {
  const port = await freePort();
  expect(await migrate(`postgres://me:hunter2@127.0.0.1:${port}/shop`)).toMatchObject({
    status: 1,
    stderr: `thresher: Cannot use the PostgreSQL database 127.0.0.1:${port}/shop: connect ECONNREFUSED 127.0.0.1:${port}.\n`,
  });
  const { status, stderr } = await migrate('mysql://me:hunter2@127.0.0.1/shop');
  expect([status, stderr.includes('hunter2')]).toEqual([2, false]);
});
