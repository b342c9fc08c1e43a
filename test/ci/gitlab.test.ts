import { expect, test } from 'vitest';
import { TEST_ENV } from '../support/project.ts';
import { testServer } from '../support/server.ts';
import { describeWithPython } from '../support/toolchains.ts';
import { BROKEN_CART, hosted, MESSAGE, SET_UPS } from './fixtures.ts';
import { gitLab, mergeRequest, onMain } from './gitlab-runner.ts';

const [ONE_JOB, THREE_JOBS] = SET_UPS.slice(3);
const REFACTORED = { 'cart.py': 'def total():\n    return 2 - 1\n' };

describeWithPython('the GitLab template', () => {
  test('three jobs: dotenv outputs, the Tests tab, one note, and a gate that a retry can satisfy', async () => {
    const server = await testServer();
    const origin = await hosted();
    const { api, start } = await gitLab(origin, {
      THRESHER_SERVER: server.url,
      THRESHER_TOKEN: await server.token('write'),
    });
    for (const body of ['a', 'b', 'c']) api.add(body);
    api.faults.push([429, {}, { 'retry-after': '0' }]);
    const base = await origin.commitOf('main');
    const { head } = await origin.propose({
      'cart.py': "import os\n\ndef total():\n    return int(os.environ['TOTAL'])\n",
    });
    const job = start(THREE_JOBS, mergeRequest({ head, base }));
    const leg = (index, TOTAL) =>
      job('test', {
        CI_JOB_NAME: `test: [py${index}]`,
        CI_NODE_INDEX: `${index}`,
        CI_NODE_TOTAL: '2',
        TOTAL,
      });

    expect((await job('select')).dotenv).toMatchObject({
      THRESHER_MODE: 'selective',
      THRESHER_SELECTED: '1',
      THRESHER_TOTAL: '2',
    });
    expect(api.ours()).toEqual([expect.stringContaining('1 of 2 test files selected')]);
    const [, failed] = await Promise.all([leg(1, '1'), leg(2, '2')]);
    expect([failed.status, failed.tab]).toEqual([1, expect.stringContaining(MESSAGE)]);
    const red = await job('verdicts');
    expect(red).toMatchObject({
      status: 1,
      dotenv: { THRESHER_VERDICTS_AVAILABLE: 'true', THRESHER_COUNT_FLAKY: '0' },
    });
    expect(api.ours()).toEqual([expect.stringMatching(/`test_cart.py::test_total` .*`test py2`/)]);
    expect(api.ours()[0]).toContain(red.files[red.dotenv.THRESHER_REPORT]);
    expect(api.ours()[0]).not.toContain(MESSAGE);

    await leg(2, '1');
    api.head = 'f'.repeat(40);
    expect((await job('verdicts')).status).toBe(0);
    expect(api.ours()).toEqual([expect.stringContaining('`test py2`')]);
    expect(api.ours()[0]).not.toContain('2 tests passed');
  });

  test('one job: main records traces for a merged results pipeline, which is stored under its head', async () => {
    const server = await testServer();
    const origin = await hosted();
    const { api, start } = await gitLab(origin, {
      THRESHER_SERVER: server.url,
      THRESHER_TOKEN: await server.token('write-main'),
    });
    expect((await start(ONE_JOB, onMain(await origin.commitOf('main')))('test')).status).toBe(0);
    const commits = await origin.propose(BROKEN_CART);
    const { status, tab } = await start(ONE_JOB, mergeRequest(commits))('test');
    expect([status, tab.match(/<testcase .*?<failure>/g)]).toEqual([
      1,
      [expect.stringContaining('name="test_total" file="test_cart.py"')],
    ]);
    expect(api.ours()).toEqual([expect.stringMatching(/1 new regression\n.*ran total in cart.py/s)]);
    expect(await server.store().recentRuns({ repo: 'acme/shop' }, 2)).toMatchObject([
      { commit: commits.head, branch: 'work', trusted: false },
      { branch: 'main', trusted: true },
    ]);
  });

  test('a shadow run passes from job to job, and a job with no thresher fails the gate', async () => {
    const origin = await hosted();
    const { api, start } = await gitLab(origin, { THRESHER_SHADOW: 'always' });
    const job = start(THREE_JOBS, mergeRequest(await origin.propose(REFACTORED)));
    for (const name of ['select', 'test', 'verdicts']) expect((await job(name)).status).toBe(0);
    expect(api.ours()[0]).toContain('would have run 1 of 2 tests');
    const bare = await job('test', { CI_JOB_NAME: 'other', PATH: TEST_ENV.PATH });
    expect([bare.status, bare.log]).toEqual([0, expect.stringContaining('Set THRESHER_SOURCE')]);
    expect([
      (await job('verdicts')).status,
      (await job('verdicts', { THRESHER_FAIL_ON: '' })).status,
    ]).toEqual([1, 0]);
    expect(api.ours()[0]).toContain('its results cannot be read');
  });

  test('with the server down the gate fails, but not for a fork, which has no token', async () => {
    const server = await testServer();
    await server.stop();
    const origin = await hosted();
    const { start } = await gitLab(origin, { THRESHER_SERVER: server.url });
    const base = await origin.commitOf('main');
    const request = mergeRequest({ head: (await origin.propose(REFACTORED)).head, base });
    const fork = { CI_PROJECT_ID: '5', CI_MERGE_REQUEST_SOURCE_PROJECT_ID: '5', THRESHER_GITLAB_TOKEN: '' };
    const ended = [{ THRESHER_TOKEN: 'server-secret-token' }, fork].map(async (variables) => {
      const job = start(THREE_JOBS, { ...request, ...variables });
      return [
        (await job('select')).dotenv.THRESHER_MODE,
        (await job('test')).status,
        (await job('verdicts')).status,
      ];
    });
    expect(await Promise.all(ended)).toEqual([
      ['full', 0, 1],
      ['selective', 0, 0],
    ]);
  });
});
