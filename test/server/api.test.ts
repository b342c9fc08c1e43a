import { expect, test } from 'vitest';
import { ADMIN_TOKEN, formOf } from '../../bench/team/replica.ts';
import { DAY_MS } from '../../src/model/triage.ts';
import { SEARCHED_RUNS } from '../../src/store/store.ts';
import { REPO, run } from '../store/runs.ts';
import { Project } from '../support/project.ts';
import { junit, SHOP, testServer } from '../support/server.ts';

const daysAgo = (days: number) => new Date(Date.now() - days * DAY_MS).toISOString();
const TOTAL = 'unit::Cart.total';
const OF_TOTAL = `/tests/${encodeURIComponent(TOTAL)}`;

async function shop() {
  const server = await testServer();
  let count = 0;
  const upload = (tests, fields = {}) =>
    server.ok(
      'POST',
      `${SHOP}/test-runs`,
      formOf({ run_id: `${++count}`, branch: 'main', sha: `c${count}`, ...fields }, junit(tests)),
    );
  return { ...server, upload };
}

test('curl uploads reports as one run, once, with IDs that start with the suite', async () => {
  const { url, get } = await testServer();
  const project = new Project().write({
    'a.xml': `\ufeff${junit({ total: 'boom' })}\r\n`,
    'b.xml': '<testsuite><testcase name="bare"/></testsuite>',
  });
  const fields =
    'run_id=77-1 branch=topic sha=ABC123 suite=api coverage_pct=87,5% variant= colour=red report=@a.xml file=@b.xml';
  const curl = async () =>
    JSON.parse(
      await project.sh(
        `curl -sS --noproxy '*' -H 'Authorization: Bearer ${ADMIN_TOKEN}' ${fields.replace(/\S+/g, '-F $&')} ${url}${SHOP}/test-runs`,
      ),
    );
  expect(await curl()).toMatchObject({
    run_id: 1,
    created: true,
    trusted: false,
    counts: { passed: 1, failed: 1, skipped: 0 },
    verdicts: [{ test: 'api::Cart.total', verdict: 'unknown' }],
    ignored: ['colour'],
  });
  expect(await curl()).toMatchObject({ run_id: 1, created: false });
  expect((await get('/test-runs')).runs).toMatchObject([
    { ci_run_id: '77-1', branch: 'topic', commit: 'abc123', coverage_pct: 87.5 },
  ]);
  expect((await get('/tests/api%3A%3Abare/history')).results).toMatchObject([{ outcome: 'passed' }]);
});

test('reads cover the last 7 days unless they are told otherwise, and one branch where it is named', async () => {
  const { upload, get } = await shop();
  await upload({ total: 9 }, { started_at: daysAgo(30) });
  await upload({ total: 'late by 3 s', tax: 2 }, { started_at: daysAgo(2), branch: 'topic' });
  await upload({ total: 1, tax: 4 }, { started_at: daysAgo(-5) });
  const ids = async (query) => (await get(`/test-runs?${query}`)).runs.map(({ run_id }) => run_id);
  expect(await ids('from=&branch=')).toEqual([3, 2]);
  expect(
    await ids(`to=${daysAgo(0).replace('Z', '+00:00')}&branch=main&from=${daysAgo(40).toLowerCase()}`),
  ).toEqual([3, 1]);
  expect(await ids(`to=${daysAgo(25)}`)).toEqual([1]);

  expect((await get('/tests/slowest')).tests).toMatchObject([
    { test: 'unit::Cart.tax', mean_s: 3 },
    { test: TOTAL, failures: 1 },
  ]);
  expect((await get(`/tests/slowest?from=${daysAgo(40)}&branch=main`)).tests[0]).toMatchObject({
    test: TOTAL,
    mean_s: 5,
  });
  expect((await get('/failure-groups')).groups).toMatchObject([
    { signature: 'late by <time>', tests: [TOTAL] },
  ]);
  expect((await get('/failure-groups?branch=main')).groups).toEqual([]);
  expect((await get('/branches')).branches).toMatchObject([
    { branch: 'main' },
    { branch: 'topic', failed_runs: 1 },
  ]);
  expect((await get(`${OF_TOTAL}/history?branch=topic`)).results).toMatchObject([
    { run_id: 2, message: 'late by 3 s' },
  ]);
});

test('pages hold each entry once, though an upload arrives between them', async () => {
  const { upload, get } = await shop();
  const started_at = daysAgo(1);
  for (let count = 0; count < 5; count++)
    await upload({ total: 1, [`t${count}`]: count + 2 }, { started_at });
  const walk = async (path, key, between?) => {
    const pages = [];
    for (let cursor = ''; cursor !== null; await between?.()) {
      const page = await get(`${path}?limit=2&cursor=${cursor}`);
      pages.push(page[key].map(({ run_id, mean_s }) => run_id ?? mean_s));
      cursor = page.next_cursor;
    }
    return pages;
  };
  expect(await walk('/tests/slowest', 'tests')).toEqual([
    [6, 5],
    [4, 3],
    [2, 1],
  ]);
  expect(await walk('/test-runs', 'runs', () => upload({ tax: 1 }))).toEqual([[5, 4], [3, 2], [1]]);
  expect(await walk(`${OF_TOTAL}/history`, 'results')).toEqual([[5, 4], [3, 2], [1]]);
});

test("a test's history goes on past a stretch of runs without it", async () => {
  const { upload, get, store } = await shop();
  await upload({ total: 1 }, { started_at: daysAgo(1) });
  for (let count = 0; count < SEARCHED_RUNS; count++)
    await store().saveRun(run(0, [], { startedAt: new Date() }));
  const { results, next_cursor } = await get(`${OF_TOTAL}/history`);
  expect(results).toEqual([]);
  expect(await get(`${OF_TOTAL}/history?cursor=${next_cursor}`)).toMatchObject({
    results: [{ run_id: 1 }],
    next_cursor: null,
  });
});

test('a failure is judged against the base, and a rollup misses no shard', async () => {
  const { upload, get, send } = await shop();
  await upload({ total: 'boom', tax: 1, vat: 1 }, { main: 'true', sha: 'base' });
  const ofPull = { run_id: 'pr', branch: 'topic', base_sha: 'base', shard: '1/2' };
  const { verdicts } = await upload({ total: 'boom', tax: 1, vat: 1 }, ofPull);
  expect(verdicts).toMatchObject([{ test: TOTAL, verdict: 'pre_existing' }]);
  expect(await get('/triage?branch=topic&fail_on=new_regression')).toMatchObject({
    run_ids: [2],
    verdicts,
    gate_failed: false,
  });
  expect(await get('/rollup?ci_run_id=pr&fail_on=new_regression')).toMatchObject({
    missing_shards: [{ shard: '2/2' }],
    gate_failed: true,
  });
  expect(await send('GET', `${SHOP}/triage?run=9`)).toMatchObject({ status: 404 });
});

test('the policy quarantines a flaky test and releases it, by the default branch alone', async () => {
  const { upload, get, ok } = await shop();
  const policy = await ok('PUT', `${SHOP}/tests/flaky-policy`, {
    quarantine_after: 1,
    release_after: 2,
    repeat_new: 3,
  });
  expect(await get('/tests/flaky-policy')).toEqual({ ...policy, quarantine_days: 14 });
  const flake = async (fields) => {
    for (const total of ['timed out', 1]) await upload({ total }, fields);
  };
  await flake({ sha: 'p', branch: 'topic' });
  expect((await get('/tests/flaky')).tests).toMatchObject([{ test: TOTAL, flakes: 1, quarantined: false }]);
  await flake({ sha: 'm', main: 'true' });
  expect(await ok('POST', `${SHOP}/tests/plan`, {})).toMatchObject({
    quarantined: [{ test: TOTAL, source: 'policy', signatures: ['timed out'] }],
    disabled: [],
    repeat_new: 3,
  });
  for (const _ of [1, 2]) await upload({ total: 1 }, { main: 'true' });
  expect((await get('/tests/quarantine?all=true')).tests).toMatchObject([{ status: 'released' }]);
});

test('a test is quarantined or disabled by hand, for its known failure, until it is released', async () => {
  const { upload, get, ok, send } = await shop();
  await upload({ total: 'boom', 'a/b c%': 1 }, { main: 'true' });
  const odd = `${SHOP}/tests/${encodeURIComponent('unit::Cart.a/b c%')}/quarantine`;
  await ok('POST', `${SHOP}${OF_TOTAL}/quarantine`, { ticket: 'T-1', expires_at: daysAgo(-3) });
  await ok('POST', odd, { ticket: 'T-2', disabled: true });
  expect(await ok('POST', `${SHOP}/tests/plan`, {})).toMatchObject({
    quarantined: [{ test: TOTAL, ticket: 'T-1' }],
    disabled: [{ test: 'unit::Cart.a/b c%' }],
  });
  expect(await ok('POST', `${SHOP}/tests/plan`, { tests: [TOTAL] })).toMatchObject({ disabled: [] });
  expect((await upload({ total: 'boom' })).verdicts).toMatchObject([{ quarantined: true }]);
  expect((await upload({ total: 'another way' })).verdicts).toMatchObject([{ quarantined: false }]);
  await ok('DELETE', odd);
  expect((await get('/tests/quarantine')).tests).toMatchObject([{ test: TOTAL }]);
  expect(await send('POST', odd, { ticket: 'T', expires_at: daysAgo(1) })).toMatchObject({
    message: 'expires_at: Expected a time in the future, and within a year.',
  });
});

test('recall sums up the shadow runs', async () => {
  const { upload, get, store } = await shop();
  const misses = [{ test: TOTAL, cause: 'no_link', verdict: 'new_regression', rule: null }];
  const shadow = {
    selective: true,
    tests: 4,
    selected: 1,
    test_time_s: 8,
    time_saved_s: 6,
    caught: 3,
    misses,
    flaky: 0,
    pre_existing: 0,
  };
  await store().saveShadowResult(REPO, (await upload({ total: 'boom' })).run_id, shadow);
  expect(await get('/recall?by=week')).toMatchObject({
    recall_pct: 75,
    time_saved_pct: 75,
    misses,
    weeks: [{ missed: 1 }],
  });
});

test('each request is logged and counted by its route', async () => {
  const { upload, send, logged } = await shop();
  await upload({ total: 1 });
  await send('GET', '/no/such/route');
  const route = '/v1/projects/{project}/test-runs';
  expect(logged).toContainEqual(
    expect.objectContaining({ method: 'POST', route, status: 200, repo: REPO, token_id: 'admin' }),
  );
  const { text } = await send('GET', '/metrics');
  expect(text).toContain(
    `thresher_http_request_duration_seconds_count{method="POST",route="${route}",status="200"} 1`,
  );
  expect(text).toContain('route="unknown",status="404"} 1');
});
