import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ADMIN_TOKEN } from '../../bench/team/replica.ts';
import { DAY_MS } from '../../src/model/triage.ts';
import { createRemoteStore } from '../../src/store/remote/remote-store.ts';
import { REPO, result, run } from '../store/runs.ts';
import { cliPath, Project } from '../support/project.ts';
import { shop, source } from '../support/shop.ts';
import { describeWithBrowser, serving, type Visit } from './browser.ts';

const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';
const COIN = `tests/a.py::test_coin[${MARKUP} 50%/#?]`;
const TOTAL = 'tests/a.py::test_total';

/** Main had a flake, and has been red for two runs. A branch has a CI run of two variants, with a shadow miss. */
async function teamServer() {
  const project = new Project();
  const { url } = await serving(project, ['server', 'start'], { THRESHER_API_TOKEN: ADMIN_TOKEN });
  const store = createRemoteStore({ url, token: ADMIN_TOKEN });
  const save = (daysAgo: number, failing: string[], more = {}) => {
    const results = [COIN, TOTAL, 'tests/b.py::test_slow'].map((id, at) =>
      result(id, failing.includes(id) ? 'failed' : 'passed', {
        durationMs: 10 ** at,
        message: failing.includes(id) ? `Error: ${MARKUP}` : undefined,
      }),
    );
    const content = {
      commit: `c${daysAgo}`,
      tree: `t${daysAgo}`,
      code: `k${daysAgo}`,
      trusted: true,
      complete: true,
    };
    return store.saveRun(
      run(0, results, { startedAt: new Date(Date.now() - daysAgo * DAY_MS), ...content, ...more }),
    );
  };
  await save(60, []);
  await save(5, [COIN]);
  await save(5, []);
  await save(3, [TOTAL]);
  await save(2, [TOTAL]);
  const onBranch = { branch: MARKUP, trusted: false, ciRunId: 'ci 7' };
  await save(1, [], { ...onBranch, variant: 'linux' });
  const { id } = await save(1, [TOTAL], { ...onBranch, variant: 'mac' });
  const misses = [{ test: TOTAL, cause: 'config_gap', verdict: 'unknown', rule: MARKUP }];
  const counts = {
    tests: 3,
    selected: 1,
    test_time_s: 1,
    time_saved_s: 0.5,
    caught: 3,
    flaky: 0,
    pre_existing: 0,
  };
  await store.saveShadowResult(REPO, id, { selective: true, ...counts, misses });
  await store.saveRun(run(0, [result('c.py::other', 'passed')], { repo: 'acme/web', startedAt: new Date() }));
  const tokenFor = async (access: string) => {
    const request = { method: 'POST', headers: { authorization: `Bearer ${ADMIN_TOKEN}` } };
    return (
      await (
        await fetch(`${url}/v1/tokens`, { ...request, body: JSON.stringify({ repo: REPO, access }) })
      ).json()
    ).token;
  };
  return { url, store, tokenFor };
}

async function signIn({ page, errors }: Visit, address: string, token: string) {
  await page.goto(address);
  await page.getByLabel('Token').fill(token);
  // The browser logs the refusal that brings the form up.
  expect(errors.splice(0)).toEqual([expect.stringContaining('401')]);
  await page.keyboard.press('Enter');
}

describeWithBrowser('the UI', (open) => {
  test.each([
    ['light', 1280],
    ['dark', 360],
  ])('shows every view of a server, %s and %i wide, with markup as text', async (colorScheme, width) => {
    const { url, tokenFor } = await teamServer();
    const visit = await open({ colorScheme, viewport: { width, height: 800 } });
    const { page, shows, follow } = visit;
    await signIn(
      visit,
      `${url}/#/runs?${new URLSearchParams({ repo: REPO, ci_run_id: 'ci 7' })}`,
      await tokenFor('read'),
    );
    await shows('Run #7', /Variants.*linux.*mac/s, `Error: ${MARKUP}`, /Missed\s+tests\/a.py::test_total/);
    await follow('Overview');
    await shows(
      /main is red\s+Since .* in #4 at c3\. That is 2 runs/,
      /Recall\s+75%/,
      /Failing.*Missed.*Flaky/s,
    );
    await follow(/test_coin/);
    await shows(`test_coin[${MARKUP} 50%/#?]`, /Flakes\s+1/, 'It has no trace');
    await follow('Runs');
    await shows(MARKUP, '#2');
    await follow('Tests');
    await shows('3 tests in the latest 6 runs');
    await follow('Flaky');
    await shows(COIN, 'Changes need a token with manage access');
    expect(await page.locator('main :is(button, form input:enabled)').count()).toBe(0);
    await follow('Hot spots');
    await shows('No run with a selection', 'thresher run');
  });

  test('signs in, filters, searches, and changes the quarantine and the policy', async () => {
    const { url, store } = await teamServer();
    const visit = await open();
    const { page, errors, shows, follow, press } = visit;
    await signIn(visit, url, 'wrong');
    expect(await page.getByRole('alert').innerText()).toMatch(/unknown or has been revoked/);
    errors.length = 0;
    await shows('Sign in');
    await page.getByLabel('Token').fill(` ${ADMIN_TOKEN} `);
    await press('Sign in');
    await shows('2 of 6 runs');
    await page.getByLabel('Period').selectOption('All time');
    await shows('3 of 7 runs');
    await page.getByLabel('Branch').selectOption(MARKUP);
    await follow('Tests');
    await page.reload();
    await shows('3 tests in the latest 2 runs');

    const names = () => page.locator('tbody .test').allInnerTexts();
    await follow('Slowest');
    await expect.poll(names, { timeout: 30_000 }).toEqual(['tests/b.py::test_slow', TOTAL, COIN]);
    await page.keyboard.press('/');
    await page.keyboard.type('A.PY [<img');
    await expect.poll(names, { timeout: 30_000 }).toEqual([COIN]);
    await page.goto(`${url}/#/runs?from=2001-01-01&to=2001-02-01`);
    await shows('No run is stored for these filters');
    await follow('Look at all branches and all time');
    await page.getByLabel('Repository').selectOption('acme/web');
    await expect.poll(() => page.locator('tbody tr').count(), { timeout: 30_000 }).toBe(1);

    await page.goto(`${url}/#/flaky`);
    await press('Quarantine');
    await page.getByLabel('Ticket').fill(MARKUP);
    await shows('It still runs');
    await page.keyboard.press('Enter');
    await shows(/In quarantine.*test_coin.*Until .*<b>bold/s);
    expect(await store.quarantine(REPO)).toMatchObject([{ testId: COIN, ticket: MARKUP }]);
    await press('Release');
    await page.getByLabel('Release after').fill('7');
    await press('Save the policy');
    await shows('No test is in quarantine', 'Saved.');
    expect(await store.flakyPolicy(REPO)).toMatchObject({ releaseAfter: 7, quarantineDays: 14 });

    await press('Dark theme');
    await page.reload();
    await page.getByRole('button', { name: 'Light theme' }).waitFor();
    await press('Sign out');
    await page.getByLabel('Token').waitFor();
  });

  test("shows a checkout's own runs with no sign-in, and gets over a server's error", async () => {
    const project = await shop();
    const { page: address } = await serving(project, ['ui']);
    const { page, errors, shows, follow, press } = await open();
    await page.goto(address);
    await shows('No run is stored', 'thresher run');
    await project.thresher('run');
    await project.write({ 'src/cart.js': source('cart', 2) }).thresher('run');

    await page.route(
      '**/v1/**/hot-spots*',
      (route) => route.fulfill({ status: 502, body: '<h1>Bad gateway' }),
      { times: 1 },
    );
    await follow('Hot spots');
    expect(await page.getByRole('alert').innerText()).toMatch(/status 502/);
    errors.length = 0;
    await press('Try again');
    await shows(
      /force the most test time.*src\/cart.js.*Function bodies.*Riskiest.*src\/cart.js\s+1 of 1 change/s,
    );
    await follow('#2');
    await shows(
      /New regression\s+test\/cart.test.js::cart is one/,
      /selects 1 of 2 test files.*cart in src\/cart.js, which changed/s,
    );
    await follow(/cart is one/);
    await shows(/How it fails/, /Files it depends on.*src\/cart.js\s+cart/s);
    await follow('Overview');
    await shows('main is green', /Test time saved\s+[\d<]/);
  });
});

test('the local server answers no other site', async () => {
  const { url } = await serving(await shop(), ['ui']);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const statusOf = (path: string, headers = {}) =>
    new Promise((resolve) =>
      get(url + path, { headers }, (response) => resolve(response.resume().statusCode)),
    );
  const foreign = [
    { host: 'rebound.example' },
    { origin: 'https://other.example' },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
    { 'sec-fetch-site': 'cross-site' },
    { 'sec-fetch-site': 'same-site' },
  ];
  for (const headers of foreign) expect(await statusOf('/v1/projects', headers)).toBe(403);
  expect(
    await Promise.all(['/healthz', '/openapi.json', '/v1/projects'].map((path) => statusOf(path))),
  ).toEqual([200, 200, 200]);
  expect(await statusOf('/', { 'sec-fetch-site': 'cross-site' })).toBe(200);
  expect((await fetch(url)).headers.get('content-security-policy')).toContain("frame-ancestors 'none'");
});

test('the script is under 150 KB gzipped', () => {
  expect(gzipSync(readFileSync(join(dirname(cliPath()), 'web', 'app.js'))).length).toBeLessThan(150_000);
});
