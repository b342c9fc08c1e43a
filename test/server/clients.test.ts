import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../bench/team/postgres.ts';
import { keepRun } from '../../src/operations/record/keep-run.ts';
import { createRemoteStore } from '../../src/store/remote/remote-store.ts';
import { REPO, result, run } from '../store/runs.ts';
import { Project, repository } from '../support/project.ts';
import { ADMIN_TOKEN, junit, SHOP, testServer } from '../support/server.ts';
import { CART, selected, shop, source } from '../support/shop.ts';
import { describeWithPython } from '../support/toolchains.ts';
import { chosen, maths, TESTS, testsOfMaths } from '../traces/support.ts';

function pointAt(project: Project, url: string, token: string, more = {}) {
  Object.assign(project.env, {
    THRESHER_SERVER: url,
    THRESHER_API_TOKEN: token,
    THRESHER_REPO: REPO,
    ...more,
  });
  return project;
}

/** A server that answers as it is told, and never where `answer` returns nothing. */
async function standIn(answer) {
  const paths: string[] = [];
  const server = createServer((request, response) => {
    const [status, body, headers = { 'thresher-version': '0.0.1' }] =
      answer(paths.push(request.url ?? '')) ?? [];
    if (status) response.writeHead(status, headers).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, paths, store: createRemoteStore({ url, token: 't' }) };
}

describeWithPython('a team', () => {
  test("a fresh clone selects by function from CI's traces, which it caches and cannot alter", async () => {
    const server = await testServer();
    const ci = await repository({
      'pytest.ini': '[pytest]\npythonpath = .\n',
      ...maths(),
      ...testsOfMaths(),
      'other.py': 'X = 1\n',
      'tests/test_other.py': 'import other\n\n\ndef test_other():\n    assert other.X\n',
    });
    pointAt(ci, server.url, await server.token('write-main'), { CI: 'true' });
    expect(await ci.json('run')).toMatchObject({ counts: { passed: 3 }, run_id: 1, warnings: [] });

    const laptop = pointAt(new Project(), server.url, await server.token('write'));
    await laptop.sh(`git clone -q ${ci.root} .`);
    laptop.write(maths({ double: 'number + number' }));
    expect(await chosen(laptop)).toEqual(['test_double']);
    const cache = join(laptop.root, '.git', 'thresher', 'cache', 'server');
    const [file] = readdirSync(cache, { recursive: true }).filter((name) => name.includes('.'));
    writeFileSync(join(cache, file), 'damaged');
    expect(await laptop.json('run')).toMatchObject({ counts: { passed: 1 }, run_id: 2, warnings: [] });
    // Its own traces serve its edit loop, and stay on it.
    expect(await chosen(laptop)).toEqual([]);
    expect(server.logged.filter(({ route }) => route?.endsWith('saveRecording'))).toHaveLength(1);

    const base_sha = (await ci.sh('git rev-parse HEAD')).trim();
    expect(
      await server.ok('POST', `${SHOP}/tia/select`, { changed_files: ['other.py'], base_sha }),
    ).toMatchObject({
      run: ['tests/test_other.py::test_other'],
      skip: [`${TESTS}::test_double`, `${TESTS}::test_half`],
    });
    await (await ci.commit(maths({ half: 'number * 0.5' }))).thresher('run', '--no-trace');
    const untraced = { changed_files: ['other.py'], base_sha: (await ci.sh('git rev-parse HEAD')).trim() };
    expect(await server.ok('POST', `${SHOP}/tia/select`, untraced)).toMatchObject({ run_all: true });
  });
});

test('the commands give the same answers from a server as from the local store', async () => {
  const server = await testServer();
  const project = await repository({ '.gitignore': '*.xml' });
  project.env.THRESHER_REPO = REPO;
  const answers = async () => {
    for (const [at, total] of ['timed out', 1].entries()) {
      project.write({ 'junit.xml': junit({ total, tax: 2 }) });
      await project.json(
        'record',
        'junit.xml',
        '--ci-run-id',
        `${at}`,
        '--started-at',
        `2025-01-0${at + 1}T00:00Z`,
      );
    }
    await project.thresher('quarantine', 'add', 'total', '--ticket', 'T-1');
    const all = ['--window-days', '0'];
    const commands = [
      ['history', 'total', ...all],
      ['flaky', 'list', ...all],
      ['rollup', '--ci-run-id', '0'],
    ];
    return Promise.all(
      commands.map(async (args) => JSON.parse((await project.thresher(...args, '--json')).stdout)),
    );
  };
  const local = await answers();
  expect(local[1].tests).toMatchObject([{ test: 'unit::Cart.total', flakes: 1, quarantined: true }]);
  pointAt(project, `${server.url}/`, ` ${ADMIN_TOKEN}\n`, { THRESHER_STATE_DIR: new Project().root });
  expect(await answers()).toEqual(local);
  const outside = pointAt(new Project(), server.url, ADMIN_TOKEN);
  expect(await outside.json('rollup', '--ci-run-id', '0')).toEqual(local[2]);
});

test("checkouts on branches of one name keep their own failures, and a manager's speaks not for CI", async () => {
  const server = await testServer();
  const one = pointAt(await shop(), server.url, await server.token('manage'));
  expect(await one.json('run')).toMatchObject({ warnings: [] });
  expect((await server.get('/test-runs')).runs).toMatchObject([{ trusted: false }]);

  const other = pointAt(new Project(), server.url, await server.token('write'));
  await other.sh(`git clone -q ${one.root} .`);
  await one.write({ 'src/cart.js': source('cart', 2) }).thresher('run');
  await other.write({ 'src/cart.js': source('cart', '2 - 1') }).thresher('run');
  expect(await one.json('triage')).toMatchObject({ run_ids: [2], verdicts: [{ verdict: 'new_regression' }] });
  expect(await selected(one.write({ 'src/cart.js': source('cart'), 'README.md': 'Hello' }))).toEqual([CART]);
});

test('tokens are made, listed and revoked from the command line', async () => {
  const server = await testServer();
  const project = pointAt(await shop(), '', ADMIN_TOKEN);
  const token = (...args) => project.thresher('token', ...args, '--server', server.url);
  const secret = (await token('create', '--access', 'write', '--name', 'ci')).stdout.trim();
  expect((await token('list')).stdout).toMatch(/^[\da-f]{12} +acme\/shop +write +ci /m);

  pointAt(project, server.url, secret, { CI: 'true' });
  project.write({ 'junit.xml': junit({ total: 1 }) });
  expect(await project.json('record', 'junit.xml', '--main')).toMatchObject({
    trusted: false,
    warnings: expect.arrayContaining([expect.stringContaining('needs a token with --access write-main')]),
  });
  project.env.THRESHER_API_TOKEN = ADMIN_TOKEN;
  expect(await token('revoke', secret)).toMatchObject({ status: 0 });
  project.env.THRESHER_API_TOKEN = secret;
  expect((await project.json('doctor')).problems).toContainEqual(
    expect.stringContaining('unknown or has been revoked'),
  );
});

describe('with a server that', () => {
  const printsToken = `${source('cart')}console.log('token:', process.env.THRESHER_API_TOKEN);`;

  test.each([
    [
      'is stopped',
      async () => ({ url: `http://127.0.0.1:${await freePort()}` }),
      'cannot be reached: connect ECONNREFUSED',
    ],
    ['hangs', () => standIn(() => undefined), 'did not answer within'],
  ])('%s, run runs the full suite and waits only once', async (_title, start, cause) => {
    const { url, paths = [] } = await start();
    const project = pointAt((await shop()).write({ 'src/cart.js': printsToken }), url, 'the-secret');
    const { status, stdout, stderr } = await project.thresher('run', '--json');
    expect({ status, ...JSON.parse(stdout) }).toMatchObject({
      status: 0,
      selection: { mode: 'full', reason: expect.stringContaining(cause) },
      counts: { passed: 2 },
      run_id: null,
      warnings: expect.arrayContaining([expect.stringContaining('The results were not stored.')]),
    });
    expect(stderr).toContain('token: undefined');
    expect(paths.filter((path) => path !== '/healthz').length).toBeLessThanOrEqual(1);
  });

  test('restarts, an upload is repeated, but a re-run is not added twice', async () => {
    const { store, paths } = await standIn((count) =>
      count === 3 ? [200, { id: 4, created: true }] : [503],
    );
    expect(await store.saveRun(run(1, []))).toEqual({ id: 4, created: true });
    await expect(store.addRechecks(REPO, 4, new Map())).rejects.toThrow('is unavailable (503)');
    expect(paths.map((path) => path.split('/').at(-1))).toEqual([
      'saveRun',
      'saveRun',
      'saveRun',
      'addRechecks',
    ]);
  });

  test.each([
    [
      'lacks a call',
      [404, { error: { code: 'unknown_route', message: '' } }],
      'lacks the feature "openFailures". It runs thresher 0.0.1',
    ],
    [
      'answers in another shape',
      [200, { failures: [] }],
      'gave an answer to "openFailures" that cannot be read',
    ],
    ['is a login page', [200, [], {}], 'not as a thresher server does'],
    ['is behind a proxy with a low limit', [413, '', {}], 'a proxy that refuses a request of this size'],
    ['redirects', [301, '', { location: '/elsewhere' }], 'the address that it redirects to'],
  ])('%s, that is said, and never taken for an answer', async (_title, answer, cause) => {
    const { store } = await standIn(() => answer);
    await expect(store.openFailures(REPO, 'main')).rejects.toThrow(cause);
  });

  test('is newer, the keys that it has gained do no harm', async () => {
    const { store } = await standIn(() => [200, [{ testId: 'a.py::x', since: 3 }]]);
    expect(await store.openFailures(REPO, 'main')).toEqual([{ testId: 'a.py::x' }]);
  });

  test('is older, a run is stored with the fields that it lacks named, and a question that it would misread is refused', async () => {
    const store = (await testServer()).store();
    const warnings: string[] = [];
    await keepRun(store, run(1, [result('a.py::x', 'passed', { joules: 3 })], { region: 'eu' }), warnings);
    expect(warnings).toEqual([
      'The server is of an older release, and did not store run.region, run.results.joules.',
    ]);
    await expect(store.recentRuns({ repo: REPO, region: 'eu' }, 1)).rejects.toThrow(
      'lacks a part of "recentRuns". This release does not know filter.region.',
    );
  });
});
