import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { MIGRATIONS } from '../../src/store/migrations.ts';
import { hasStore, openStore, storePath } from '../../src/store/open.ts';
import { connect } from '../../src/store/sqlite.ts';
import { SCHEMA_VERSION } from '../../src/store/tables.ts';
import { cliPath, Project, repository } from '../support/project.ts';
import { IS_THOROUGH } from '../support/toolchains.ts';
import { REPO, result, run } from './runs.ts';

const failing = (names: string[], message = '') =>
  `<testsuite name="s">${names.map((name) => `<testcase name="${name}"><failure>${message}</failure></testcase>`).join('')}</testsuite>`;

function connectTo(stateDir: string) {
  const connection = connect(storePath(stateDir));
  onTestFinished(() => connection.close());
  return connection;
}

test('the schema version is the number of migrations', () => {
  expect(MIGRATIONS.length).toBe(SCHEMA_VERSION);
});

test('opening creates the store in WAL mode, with every table keyed by repository', async () => {
  const stateDir = join(new Project().root, 'new', 'state');
  expect(hasStore(stateDir)).toBe(false);
  await (await openStore(stateDir)).close();
  expect(hasStore(stateDir)).toBe(true);
  const connection = connectTo(stateDir);
  expect(connection.prepare('pragma journal_mode').all()).toEqual([{ journal_mode: 'wal' }]);
  const unkeyed = `select name from sqlite_schema as t where type = 'table'
    and not exists (select 1 from pragma_table_info(t.name) where name = 'repo' and pk = 1)`;
  expect(connection.prepare(unkeyed).all()).toEqual([{ name: 'schema_version' }]);
});

test('a current store opens and reads while another connection holds the write lock', async () => {
  const { root } = new Project();
  const first = await openStore(root);
  await first.saveRun(run(1, [result('a.py::x', 'failed')], { wholeFiles: ['a.py'] }));
  await first.close();
  connectTo(root).exec('begin immediate; delete from open_failures');
  const store = await openStore(root);
  expect(await store.openFailures(REPO, 'main')).toEqual([{ testId: 'a.py::x', file: 'a.py' }]);
  expect((await store.past(REPO, '')).fileDurations).toEqual(new Map([['a.py', 1]]));
  await store.close();
});

const UNDO_SELECTIONS = 'drop table run_selections; alter table run_details drop column time_saved_ms';
const UNDO_TEAM = `${UNDO_SELECTIONS}; ${['flaky_policies', 'trusted_track_records', 'names', 'coverage', 'tokens'].map((name) => `drop table ${name}`).join('; ')};
  drop index flakes_by_time; alter table quarantine drop column disabled; alter table run_details drop column coverage_pct;
  alter table run_details drop column checkout_id; alter table recordings drop column shard`;
const UNDO_SCHEDULING = `${UNDO_TEAM}; drop table track_records; drop table shadow_runs; drop index run_details_by_code;
  ${['dealing', 'budget', 'file_order'].map((name) => `alter table run_details drop column ${name}`).join('; ')}`;
const UNDO_TRIAGE = `${UNDO_SCHEDULING};
  drop table run_details; drop table flakes; drop table detections; drop table quarantine;
  drop index runs_by_commit; drop index runs_by_tree; drop index runs_by_ci_run;
  alter table non_passes drop column dossier`;

test.each([
  [1, `${UNDO_TRIAGE}; drop table recordings`],
  [2, UNDO_TRIAGE],
  [3, UNDO_SCHEDULING],
  [4, UNDO_TEAM],
  [5, UNDO_SELECTIONS],
])('a store of schema %i is migrated, and its failures are judged', async (version, undo) => {
  const { root } = new Project();
  const old = await openStore(root);
  await old.saveRun(run(0, [result('a.py::x', 'passed')], { tree: 't' }));
  await old.saveRun(run(1, [result('a.py::x', 'failed', { message: 'late by 2 s' })], { tree: 't' }));
  await old.close();
  connectTo(root).exec(`${undo}; update schema_version set version = ${version}`);
  const store = await openStore(root);
  expect(await store.openFailures(REPO, 'main')).toEqual([{ testId: 'a.py::x', file: 'a.py' }]);
  expect(await store.recordings({ repo: REPO, suite: 's', environment: 'e' }, [''])).toEqual({
    recordings: [],
    areOnlyElsewhere: false,
  });
  const failures = await store.failures(REPO, await store.recentRuns({ repo: REPO }, 1));
  expect(failures.get(2)).toMatchObject([
    { dossier: { way: { signature: 'late by <time>' }, sameContent: { runId: 1 } } },
  ]);
  await store.close();
});

test("a newer release's store is refused", async () => {
  const { root } = new Project();
  await (await openStore(root)).close();
  connectTo(root).exec('update schema_version set version = 99');
  await expect(openStore(root)).rejects.toMatchObject({
    code: 'store_failed',
    message: `${storePath(root)} was written by a newer thresher (schema 99; this release knows ${SCHEMA_VERSION}). Upgrade thresher, or set THRESHER_STATE_DIR to another folder.`,
  });
});

test('a file that is no database is named, with the next step', async () => {
  const { root } = new Project().write({ 'results.db': 'not a database\n'.repeat(100) });
  await expect(openStore(root)).rejects.toMatchObject({
    code: 'store_failed',
    message: `The store ${storePath(root)} cannot be used: file is not a database. Move the file away to start a new history.`,
  });
});

test('a damaged table is named when it is read, with the next step', async () => {
  const { root } = new Project();
  await (await openStore(root)).close();
  const connection = connect(storePath(root));
  const [{ rootpage }] = connection
    .prepare("select rootpage from sqlite_schema where name = 'repositories'")
    .all();
  connection.exec('pragma wal_checkpoint(truncate)');
  connection.close();
  const bytes = readFileSync(storePath(root));
  writeFileSync(storePath(root), bytes.fill(0xff, (rootpage - 1) * 4096, rootpage * 4096));
  const store = await openStore(root);
  onTestFinished(() => store.close());
  await expect(store.saveRun(run(1, []))).rejects.toThrow(/malformed\. Move the file away/);
});

test('a new store waits for a process that is writing to its file', async () => {
  const { root } = new Project();
  const other = connectTo(root);
  other.exec('begin immediate');
  const opening = openStore(root);
  await Promise.race([opening, sleep(100)]);
  other.exec('commit');
  const store = await opening;
  expect(await store.recentRuns({ repo: REPO }, 1)).toEqual([]);
  await store.close();
});

test('a state folder that cannot be made is named, with the next step', async () => {
  const { root } = new Project().write({ taken: '' });
  await expect(openStore(join(root, 'taken'))).rejects.toThrow(
    /taken.results\.db cannot be used: .*THRESHER_STATE_DIR/,
  );
});

test('commands that start at once on no store each record exactly once', async () => {
  const names = ['a', 'b', 'c', 'd'];
  const project = await repository(Object.fromEntries(names.map((name) => [`${name}.xml`, failing([name])])));
  const recordings = await Promise.all(
    [...names, ...names].map((name) =>
      project.json('record', `${name}.xml`, '--ci-run-id', '1', '--repo', REPO),
    ),
  );
  const created = recordings.filter((recording) => recording.created);
  expect(created.map(({ run_id }) => run_id).sort()).toEqual([1, 2, 3, 4]);
  expect(recordings.slice(4).map(({ run_id }) => run_id)).toEqual(
    recordings.slice(0, 4).map(({ run_id }) => run_id),
  );
  const store = await openStore(join(project.root, '.git', 'thresher'));
  expect(await store.openFailures(REPO, 'main')).toEqual(names.map((name) => ({ testId: `s::${name}` })));
  await store.close();
});

test.runIf(IS_THOROUGH)('a command killed in mid-write leaves nothing of its run, and no lock', async () => {
  const project = await repository({ 'small.xml': failing(['kept']) });
  const names = Array.from({ length: 30_000 }, (_, index) => `t${index}`);
  project.write({ 'large.xml': failing(names, 'x'.repeat(500)) });
  await project.json('record', 'small.xml');
  const stateDir = join(project.root, '.git', 'thresher');

  const child = spawn(process.execPath, [cliPath(), 'record', 'large.xml'], {
    cwd: project.root,
    env: project.env,
  });
  const exited = once(child, 'exit');
  // The transaction outgrows SQLite's cache, so its first pages reach the log long before it commits.
  const logSize = () => statSync(`${storePath(stateDir)}-wal`, { throwIfNoEntry: false })?.size ?? 0;
  while (logSize() < 500_000 && child.exitCode === null) await sleep(1);
  child.kill('SIGKILL');
  expect(await exited).toEqual([null, 'SIGKILL']);

  expect(await project.json('record', 'small.xml', '--variant', 'mac')).toMatchObject({
    run_id: 2,
    created: true,
  });
  const connection = connectTo(stateDir);
  expect(connection.prepare('pragma integrity_check').all()).toEqual([{ integrity_check: 'ok' }]);
  for (const table of ['non_passes', 'open_failures']) {
    expect(connection.prepare(`select distinct test_id from ${table}`).all()).toEqual([
      { test_id: 's::kept' },
    ]);
  }
});
