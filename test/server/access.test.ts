import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { formOf } from '../../bench/team/replica.ts';
import { DAY_MS } from '../../src/model/triage.ts';
import { toJson } from '../../src/store/remote/shapes.ts';
import { KEY, REPO, recording, result, run } from '../store/runs.ts';
import { junit, SHOP, testServer } from '../support/server.ts';

const fails = [result('a.py::x', 'failed', { message: 'the secret of acme' })];
const passes = [result('a.py::x', 'passed')];

/** Every operation in the OpenAPI document, with its path filled in. */
async function operationsOf(server, project = 'acme%2Fshop') {
  const { paths } = (await server.send('GET', '/openapi.json', undefined, { token: null })).json;
  return Object.entries(paths).flatMap(([template, methods]) =>
    Object.keys(methods).map((verb) => {
      const [method, path] = [
        verb.toUpperCase(),
        template.replace('{project}', project).replace('{id}', 'a.py%3A%3Ax'),
      ];
      return {
        name: `${method} ${template.replace('/v1/projects/{project}', '')}`,
        isOfProject: template.includes('{project}'),
        ask: (token) => server.send(method, path, method === 'GET' ? undefined : {}, { token }),
      };
    }),
  );
}

async function namesAnswered(operations, token, status: number) {
  const answers = await Promise.all(operations.map(({ ask }) => ask(token)));
  return operations
    .filter((_, at) => answers[at].status === status)
    .map(({ name }) => name)
    .sort();
}

const namesOf = (operations) => operations.map(({ name }) => name).sort();

const FOR_ADMIN = ['DELETE /v1/tokens/{id}', 'GET /v1/tokens', 'POST /v1/tokens'];
const FOR_MANAGE = [
  'DELETE /tests/{id}/quarantine',
  'POST /store/saveFlakyPolicy',
  'POST /tests/{id}/quarantine',
  'PUT /tests/flaky-policy',
];
const FOR_MAIN = ['POST /store/saveCoverage', 'POST /store/saveQuarantine', 'POST /tia/coverage'];
const FOR_WRITE = ['addRechecks', 'saveDetections', 'saveRecording', 'saveRun', 'saveShadowResult']
  .map((name) => `POST /store/${name}`)
  .concat('POST /test-runs');

describe('every route in the OpenAPI document', () => {
  test('but /healthz refuses no token, a wrong one and a revoked one', async () => {
    const server = await testServer();
    const operations = await operationsOf(server);
    const revoked = await server.ok('POST', '/v1/tokens', { repo: REPO, access: 'manage' });
    await server.ok('DELETE', `/v1/tokens/${revoked.id}`);
    expect(operations.length).toBeGreaterThan(45);
    for (const token of [null, 'wrong', revoked.token])
      expect(await namesAnswered(operations, token, 401)).toEqual(
        namesOf(operations).filter((name) => name !== 'GET /healthz'),
      );
  });

  test('but /healthz is refused where the server has no administrator', async () => {
    const bare = await testServer({ adminToken: '' });
    const statuses = await Promise.all(
      ['/healthz', '/openapi.json', '/metrics', '/v1/session', `${SHOP}/test-runs`].map(
        async (path) => (await bare.send('GET', path, undefined, { token: 'any' })).status,
      ),
    );
    expect(statuses).toEqual([200, 503, 503, 503, 503]);
  });

  test.each([
    ['read', [...FOR_WRITE, ...FOR_MAIN, ...FOR_MANAGE, ...FOR_ADMIN]],
    ['write', [...FOR_MAIN, ...FOR_MANAGE, ...FOR_ADMIN]],
    ['write-main', [...FOR_MANAGE, ...FOR_ADMIN]],
    ['manage', FOR_ADMIN],
  ])('lets a %s token do only that', async (access, forbidden) => {
    const server = await testServer();
    expect(await namesAnswered(await operationsOf(server), await server.token(access), 403)).toEqual(
      forbidden.toSorted(),
    );
  });

  test("refuses another repository's token, or tells it nothing of this one", async () => {
    const server = await testServer();
    await server.store().saveRun(run(1, fails));
    const [operations, token] = [await operationsOf(server), await server.token('manage', 'other')];
    const ofProject = operations.filter(({ isOfProject }) => isOfProject);
    expect(await namesAnswered(operations, token, 403)).toEqual([...namesOf(ofProject), ...FOR_ADMIN].sort());
    for (const { ask } of [
      ...operations.filter(({ isOfProject }) => !isOfProject),
      ...(await operationsOf(server, 'other')),
    ])
      expect((await ask(token)).text).not.toMatch(/acme/);
  });
});

test('a repository that is named in the body is never the one that is used', async () => {
  const server = await testServer();
  await server.store().saveRun(run(1, fails));
  const token = await server.token('manage', 'other');
  const send = (name, body) =>
    server.send('POST', `/v1/projects/other/store/${name}`, toJson(body), { token });
  expect(await send('recentRuns', { filter: { repo: REPO }, limit: 5 })).toMatchObject({
    code: 'unknown_field',
  });
  expect((await send('failures', { runIds: [1] })).json).toEqual([]);
  expect((await send('saveRun', { run: run(2, passes) })).json).toEqual({
    id: 1,
    created: true,
    ignored: ['run.repo'],
  });
  expect(await server.store().recentRuns({ repo: REPO }, 5)).toHaveLength(1);
});

test('a token is in neither the database, the list nor the log', async () => {
  const server = await testServer();
  const token = await server.token('read');
  await server.ok('GET', '/v1/session', undefined, { token });
  const listed = await server.ok('GET', '/v1/tokens');
  const [, id, secret] = token.split('_');
  for (const kept of [
    ['', '-wal'].map((ending) => readFileSync(server.file + ending, 'latin1')).join(),
    JSON.stringify(listed),
    JSON.stringify(server.logged),
  ]) {
    expect(kept).toContain(id);
    expect(kept).not.toContain(secret);
  }
});

describe('a pull request', () => {
  test('alters nothing that the default branch goes by, even from a branch of the same name', async () => {
    const server = await testServer();
    const main = server.store(await server.token('write-main'));
    const pull = server.store(await server.token('write'));
    const facts = { commit: 'c1', tree: 't', code: 'k', ciRunId: '7', complete: true, wholeFiles: ['a.py'] };
    const held = {
      testId: 'a.py::x',
      ticket: 'T',
      source: 'manual',
      addedAt: new Date(0),
      expiresAt: new Date(9e12),
      ways: [],
      passes: 0,
    };
    await server.store().saveQuarantine(REPO, [held]);
    await main.saveRun(run(1, fails, { ...facts, trusted: true }));
    await main.saveRecording(recording('first', 1));
    const view = async () => ({
      open: await main.openFailures(REPO, 'main', true),
      past: await main.past(REPO, '', true),
      order: await main.failingOrder({ repo: REPO, variant: '', code: 'k' }, true),
      completed: await main.completedCommits(REPO, '', 5),
      traces: await main.recordings(KEY, ['']),
      quarantine: await main.quarantine(REPO),
      dossiers: await main.investigate(run(9, fails, { ...facts, trusted: true })),
      gate: (await server.get('/rollup?ci_run_id=7&fail_on=unknown')).verdicts.filter(
        ({ run_id }) => run_id === 1,
      ),
    });
    const before = await view();
    expect(before).toMatchObject({
      open: [{ testId: 'a.py::x' }],
      completed: ['c1'],
      gate: [{ test: 'a.py::x' }],
    });

    const forged = { ...facts, trusted: true, attempt: 2, fileOrder: ['b.py', 'a.py'] };
    expect(await pull.saveRun(run(2, passes, forged))).toMatchObject({ isDemoted: true });
    await pull.saveRun(run(3, [result('b.py::y', 'failed')], { ...forged, commit: 'c2' }));
    for (let count = 0; count < 20; count++)
      await pull.saveRecording({ ...recording(`p${count}`, 1e6, 'main'), worth: new Map([['first', 0]]) });
    expect(await view()).toEqual(before);
  });

  test('is refused what only the default branch may write', async () => {
    const server = await testServer();
    const token = await server.token('write');
    const pull = server.store(token);
    await server.store().saveRun(run(1, fails, { trusted: true }));
    const rechecks = new Map([['a.py::x', [{ setting: 'in order', outcome: 'passed' }]]]);
    await expect(pull.addRechecks(REPO, 1, rechecks)).rejects.toThrow(
      'Adding to a trusted run needs a token with write-main access',
    );
    await expect(pull.saveRecording(recording('r', 1))).rejects.toThrow('A trusted recording needs');
    for (const scope of ['', 'edited main'])
      await expect(pull.saveRecording({ ...recording('r', 1, 'topic'), scope })).rejects.toThrow(
        'recording.scope',
      );
    const form = formOf({ run_id: '1', branch: 'main', sha: 'c1', main: 'true' }, junit({ a: 1 }));
    expect(await server.send('POST', `${SHOP}/test-runs`, form, { token })).toMatchObject({ status: 403 });
    const { repo: _, ...trusted } = run(2, passes, { trusted: true });
    expect(await server.send('POST', `${SHOP}/store/saveRun`, { run: trusted }, { token })).toMatchObject({
      status: 403,
    });
    expect(await pull.recentRuns({ repo: REPO }, 5)).toHaveLength(1);
  });

  test("cannot take the place of the default branch's upload by sending it first", async () => {
    const server = await testServer();
    const upload = run(1, fails, { ciRunId: '7', trusted: true });
    await server.store(await server.token('write')).saveRun(upload);
    expect(await server.store().saveRun(upload)).toEqual({ id: 2, created: true });
  });
});

test("the default branch's CI applies the policy, but quarantines nothing by hand", async () => {
  const server = await testServer();
  const main = server.store(await server.token('write-main'));
  const expiresAt = new Date(Date.now() + DAY_MS);
  const entry = {
    testId: 'a.py::x',
    ticket: '',
    source: 'policy',
    addedAt: new Date(0),
    expiresAt,
    ways: [],
    passes: 0,
  };
  const refused = (more) =>
    expect(main.saveQuarantine(REPO, [{ ...entry, ...more }])).rejects.toThrow(
      'needs a token with manage access',
    );
  await refused({});
  await main.saveRun(run(1, [result('a.py::x', 'passed', { passedAfterRetry: true })], { trusted: true }));
  for (const more of [{ source: 'manual' }, { disabled: true }, { expiresAt: new Date(9e12) }])
    await refused(more);
  for (const ways of [[], [{ signature: 'first' }]]) await main.saveQuarantine(REPO, [{ ...entry, ways }]);
  await refused({ ways: [{ signature: 'another' }] });
  await server.ok('POST', `${SHOP}/tests/a.py%3A%3Ax/quarantine`, { ticket: 'T-1' });
  await refused({});
});

test("a pull request neither hides the default branch's flake nor gets its own excused there", async () => {
  const server = await testServer();
  const store = server.store();
  const save = (results, more) => store.saveRun(run(0, results, { startedAt: new Date(), ...more }));
  await save(fails, { tree: 'm', trusted: true });
  await save(passes, { tree: 'm', branch: 'topic' });
  await save(passes, { tree: 'm', trusted: true });
  expect(await store.flakes({ repo: REPO })).toMatchObject([{ runId: 1, trusted: true, branch: 'main' }]);
  for (const results of [[result('a.py::x', 'failed', { message: 'a regression' })], passes])
    await save(results, { tree: 'p' });
  expect(await server.ok('POST', `${SHOP}/tests/a.py%3A%3Ax/quarantine`, { ticket: 'T-1' })).toMatchObject({
    signatures: ['the secret of acme'],
  });
});
