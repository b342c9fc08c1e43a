import { expect, test } from 'vitest';
import { testServer } from '../support/server.ts';
import { describeWithPython } from '../support/toolchains.ts';
import { BROKEN_CART, hosted, MESSAGE, SET_UPS } from './fixtures.ts';
import { gitHub, mergeGroup, pullRequest, push, workflowOf } from './github-runner.ts';
import { HOST_TOKEN } from './threads.ts';

const [ONE_STEP, MATRIX, OWN_STEP] = SET_UPS.slice(0, 3).map((setUp) => workflowOf(setUp).jobs);
const REFACTORED = { 'cart.py': 'def total():\n    return 2 - 1\n' };

/** The job with more inputs for each of thresher's actions, or for those whose name is given. */
const given = (job, inputs, only = '') => ({
  steps: job.steps.map((step) =>
    step.uses?.startsWith(`./actions/${only}`) ? { ...step, with: { ...step.with, ...inputs } } : step,
  ),
});

describeWithPython('the GitHub actions', () => {
  test('one job with no server: main fills the cache, and a pull request gets traces, verdicts and one comment', async () => {
    const origin = await hosted({
      'cart.py': 'def total():\n    return 1\n\ndef tax():\n    return 0\n',
      'test_tax.py': 'from cart import tax\n\ndef test_tax():\n    assert tax() == 0\n',
    });
    const { api, caches, start } = await gitHub(origin);
    const onMain = await start(push(await origin.commitOf('main'))).job(ONE_STEP.test);
    expect(onMain).toMatchObject({
      status: 'success',
      outputs: { mode: 'full', 'verdicts-available': 'true' },
    });
    expect([caches.length, api.asked]).toEqual([1, []]);

    const broken = await origin.propose({
      'cart.py': 'def total():\n    return 2\n\ndef tax():\n    return 0\n',
    });
    const red = await start(pullRequest(broken)).job(ONE_STEP.test);
    expect(red).toMatchObject({
      status: 'failure',
      outputs: { mode: 'selective', selected: '1', total: '3' },
    });
    expect(JSON.parse(red.outputs.counts)).toEqual({
      new_regression: 1,
      unknown: 0,
      flaky: 0,
      pre_existing: 0,
    });
    const [comment] = api.ours();
    expect(comment).toMatch(
      /1 new regression\n.*`test_cart.py::test_total` \| new regression \| high.*saves about/s,
    );
    expect(comment).toContain(broken.head.slice(0, 12));
    expect(red.log).toContain(MESSAGE);
    expect(comment + red.summary).not.toContain(MESSAGE);
    expect(caches).toHaveLength(1);

    // Ours is now on the second page, behind a copy of its marker.
    api.comments.unshift(...['a', comment, 'b'].map((body, at) => ({ id: 10 + at, body, by: 1 })));
    api.faults.push([403, { message: 'secondary rate limit' }, { 'retry-after': '0' }], [502]);
    const mended = await origin.propose({ 'users.py': 'def name():\n    return 2 - 1\n' });
    expect((await start(pullRequest(mended)).job(ONE_STEP.test)).status).toBe('success');
    expect(api.ours()).toEqual([expect.stringContaining('thresher: 1 test passed')]);

    await origin.sh('git merge -q --no-ff work -m merge');
    const merged = await start(push(await origin.commitOf('main'))).job(ONE_STEP.test);
    expect([merged.outputs.mode, merged.outputs.selected, caches.length]).toEqual(['selective', '1', 2]);
  });

  test('two jobs of main with one variant on one server get a warning', async () => {
    const server = await testServer();
    const origin = await hosted();
    const { start } = await gitHub(origin);
    const run = start(push(await origin.commitOf('main')));
    const job = given(ONE_STEP.test, { 'server-url': server.url, token: await server.token('write-main') });
    expect((await run.job(job, { name: 'unit' })).log).not.toContain('has the same variant');
    expect((await run.job(job, { name: 'slow' })).log).toContain('has the same variant');
  });

  test('a matrix with shards: the rollup takes the latest attempts, and fails closed on a job that left nothing', async () => {
    const server = await testServer();
    const token = await server.token('write');
    const origin = await hosted();
    const { api, start } = await gitHub(origin, { THRESHER_URL: server.url, THRESHER_TOKEN: token });
    const commits = await origin.propose({
      'cart.py': "import os\n\ndef total():\n    return int(os.environ.get('TOTAL', 1))\n",
    });
    const run = start(pullRequest(commits));
    const legs = ['linux', 'mac'].flatMap((os) => [1, 2].map((shard) => ({ os, shard })));
    const leg = (index, env = {}) => run.job(MATRIX.test, { matrix: legs[index], index, total: 4, env });
    const rollup = (result) => run.job(MATRIX.verdicts, { name: 'verdicts', needs: { test: { result } } });

    const linux = await Promise.all([leg(0), leg(1)]);
    expect(linux.map(({ outputs }) => outputs.selected).sort()).toEqual(['0', '1']);
    expect(await rollup('success')).toMatchObject({
      status: 'failure',
      outputs: { 'verdicts-available': 'false' },
    });
    expect(api.ours()[0]).toContain('| `test #3` | it left no results |');

    const mac = await Promise.all([leg(2, { TOTAL: '2' }), leg(3, { TOTAL: '2' })]);
    const red = await rollup('failure');
    expect(red.status).toBe('failure');
    expect(api.ours()).toEqual([
      expect.stringMatching(/test_total` \| (?:new regression|unknown) \| \w+ \| `test mac \d\/2`/),
    ]);

    run.attempt = 2;
    await leg(2 + mac.findIndex(({ status }) => status === 'failure'));
    expect(await rollup('success')).toMatchObject({
      status: 'success',
      outputs: { 'verdicts-available': 'true' },
    });
    expect(api.ours()).toEqual([expect.stringContaining('thresher: 2 tests passed')]);
    expect(api.ours()[0]).toContain(`[Details](<${server.url}/#/runs?repo=acme%2Fshop&ci_run_id=`);
    expect((await rollup('failure')).summary).toContain('no failing test shows why');

    const stored = await server.store().recentRuns({ repo: 'acme/shop' }, 10);
    expect(new Set(stored.map(({ commit, branch, trusted }) => [commit, branch, trusted].join()))).toEqual(
      new Set([`${commits.head},work,false`]),
    );
    run.artifacts.clear();
    expect((await rollup('success')).summary).toContain('thresher: 2 tests passed');
  });

  test('select and record: fail-on decides, re-runs clear a flake, and a shadow run is counted', async () => {
    const flaky =
      "import os\n\ndef test_once():\n    path = os.environ['RUNNER_TEMP'] + '/seen'\n    seen = os.path.exists(path)\n    open(path, 'w').close()\n    assert seen\n";
    const origin = await hosted({ 'test_once.py': flaky });
    const { api, start } = await gitHub(origin);
    const red = await start(pullRequest(await origin.propose(BROKEN_CART))).job(OWN_STEP.test);
    expect(red).toMatchObject({ status: 'failure', outputs: { mode: 'selective', selected: '1' } });
    expect(red.log).toMatch(/^::error title=thresher::fail-on fails this step: 1 /m);
    expect(api.asked.filter((line) => !line.startsWith('GET')).map((line) => line.split(' ')[0])).toEqual([
      'POST',
      'PATCH',
    ]);
    expect(api.ours()).toEqual([
      expect.stringMatching(/test_cart.py::test_total.*Selected \*\*1 of 3 test files/s),
    ]);

    const rerunning = { 'rerun-unknown': 2, 'rerun-prefix': 'env PREFIXED=1', variant: 'only here' };
    const job = given(given(OWN_STEP.test, { shadow: 'always' }, 'select'), rerunning, 'record');
    const green = await start(pullRequest(await origin.propose(REFACTORED))).job(job);
    expect(green).toMatchObject({
      status: 'success',
      outputs: {
        mode: 'full',
        'shadow-run': 'true',
        'rerun-tests': '1',
        'rerun-passed': '1',
        'shadow-missed': '0',
      },
    });
    expect(api.ours()[0]).toMatch(/1 flaky\n.*Shadow run:\*\* the selection would have run 1 of 3 tests/s);
  });

  test('a crash that continue-on-error hides fails the gate, and a change that selects nothing passes it', async () => {
    const origin = await hosted({ 'unused.py': 'a = 1\n' });
    const { start } = await gitHub(origin);
    const job = given(OWN_STEP.test, { outcome: '' }, 'record');
    const crash = await origin.propose({
      'cart.py': "import pytest\n\ndef total():\n    pytest.exit('gone', 3)\n",
    });
    const crashed = await start(pullRequest(crash)).job(job);
    expect([crashed.status, crashed.summary]).toEqual([
      'failure',
      expect.stringContaining('no failing test shows why'),
    ]);
    const idle = await start(pullRequest(await origin.propose({ 'README.md': 'words' }))).job(job);
    expect(idle).toMatchObject({
      status: 'success',
      outputs: { selected: '0', 'verdicts-available': 'true' },
    });
  });

  test('a run that stopped early cannot hide a regression behind an old failure', async () => {
    const origin = await hosted({
      'pytest.ini': '[pytest]\naddopts = -x\n',
      'test_a.py': 'import no_such_module\n',
      'test_cart.py':
        'from cart import total\n\ndef test_old():\n    assert False\n\ndef test_total():\n    assert total() == 1\n',
    });
    const { start } = await gitHub(origin);
    const job = given(OWN_STEP.test, { 'fail-on': 'new_regression' }, 'record');
    await start(push(await origin.commitOf('main'))).job(job);
    const broken = pullRequest(await origin.propose(BROKEN_CART));
    expect((await start(broken).job(job)).log).toMatch(/fail-on fails this step: 1 new regression\./);
    const own = {
      steps: job.steps.map((step) =>
        step.id === 'tests' ? { ...step, run: 'pytest --junitxml=junit.xml' } : step,
      ),
    };
    expect((await start(broken).job(own)).log).toMatch(
      /fail-on fails this step: .*some selected files are in no report/,
    );
  });

  test('the set-up with a test step lets the default branch start from its last run, from any folder', async () => {
    const origin = await hosted({ 'docs/index.md': 'A shop' });
    const { start } = await gitHub(origin);
    const job = given(OWN_STEP.test, { 'working-directory': 'docs' });
    expect(await start(push(await origin.commitOf('main'))).job(job)).toMatchObject({
      status: 'success',
      outputs: { mode: 'full' },
    });
    await origin.commit(REFACTORED);
    expect(await start(push(await origin.commitOf('main'))).job(job)).toMatchObject({
      status: 'success',
      outputs: { selected: '1' },
    });
    const lost = await start(push(await origin.commitOf('main'))).job(
      given(ONE_STEP.test, { 'working-directory': 'nowhere' }),
    );
    expect([lost.status, lost.log]).toEqual(['failure', expect.stringContaining('"nowhere" is no folder')]);
  });

  test('a red job of the default branch stays red when it is started again, and explains no other job', async () => {
    const origin = await hosted();
    const { start } = await gitHub(origin);
    const job = given(ONE_STEP.test, { 'fail-on': 'new_regression,unknown' });
    await start(push(await origin.commitOf('main'))).job(job);
    await origin.commit(BROKEN_CART);
    const run = start(push(await origin.commitOf('main')));
    for (run.attempt = 1; run.attempt <= 2; run.attempt++)
      expect(await run.job(job)).toMatchObject({
        status: 'failure',
        outputs: { counts: expect.stringContaining('"new_regression":1') },
      });

    const later = start(pullRequest(await origin.propose({ 'cart.py': 'def total():\n    return 1 + 1\n' })));
    expect(await later.job(job)).toMatchObject({
      status: 'success',
      outputs: { counts: expect.stringContaining('"pre_existing":1') },
    });
    const rollup = await later.job(MATRIX.verdicts, {
      name: 'verdicts',
      needs: { test: { result: 'failure' } },
    });
    expect([rollup.status, rollup.summary]).toEqual([
      'failure',
      expect.stringContaining('no failing test shows why'),
    ]);
  });

  test('the base may be a tag or a commit, and each job keeps its own comment', async () => {
    const origin = await hosted();
    const { api, start } = await gitHub(origin);
    const first = await origin.commitOf('main');
    await origin.sh('git tag v1');
    const event = pullRequest(await origin.propose(REFACTORED));
    for (const [name, ref] of [
      ['tag', 'v1'],
      ['commit', first],
    ])
      expect(
        (await start(event).job(given(ONE_STEP.test, { 'base-ref': ref }), { name })).outputs.selected,
      ).toBe('1');
    expect(api.ours()).toHaveLength(2);
  });

  test('with the server down every test runs, and only fail-on fails a step', async () => {
    const origin = await hosted();
    const { api, start } = await gitHub(origin);
    api.faults.push(...Array(50).fill([401, { message: 'Bad token server-secret-token' }]));
    const down = await testServer();
    await down.stop();
    const server = { 'server-url': down.url, 'ui-url': 'none', token: 'server-secret-token' };
    const run = start(pullRequest(await origin.propose(REFACTORED)));
    const [open, closed, ran] = await Promise.all([
      run.job(given(given(OWN_STEP.test, server), { 'fail-on': '' }, 'record')),
      run.job(given(OWN_STEP.test, server)),
      run.job(given(ONE_STEP.test, { ...server, 'fail-on': 'unknown' })),
    ]);
    expect(
      [open, closed, ran].map(({ status, outputs }) => [status, outputs.mode, outputs['verdicts-available']]),
    ).toEqual([
      ['success', 'full', 'false'],
      ['failure', 'full', 'false'],
      ['success', 'full', 'true'],
    ]);
    expect(open.log).toMatch(/2 passed.*::warning title=thresher::Nothing was recorded/s);
    expect(open.log).toContain('The comment was not written');
    const said = JSON.stringify(
      [open, closed, ran].map(({ log, summary, outputs }) => [log, summary, outputs]),
    );
    for (const secret of [down.url, server.token, HOST_TOKEN]) expect(said).not.toContain(secret);
    const rollup = (inputs) =>
      run.job(given(MATRIX.verdicts, { ...server, ...inputs }), { needs: { test: { result: 'success' } } });
    expect([(await rollup({ 'fail-on': '' })).status, (await rollup({})).status]).toEqual([
      'success',
      'failure',
    ]);
  });

  test('a fork selects from its checkout, writes nowhere, and is gated on what it shows', async () => {
    const server = await testServer();
    const origin = await hosted();
    const { api, caches, start } = await gitHub(origin, { THRESHER_TOKEN: await server.token('write-main') });
    const run = start(pullRequest(await origin.propose(BROKEN_CART), 'stranger/shop', 'main'));
    const rollup = () => run.job(given(MATRIX.verdicts, { 'server-url': server.url, outcome: '' }));
    const unrecorded = await rollup();
    expect([unrecorded.status, unrecorded.log]).toEqual([
      'success',
      expect.stringContaining('This job has no token'),
    ]);
    const leg = await run.job(given(MATRIX.test, { 'server-url': server.url, shard: '', comment: true }));
    expect([leg.status, leg.outputs.selected, (await rollup()).status]).toEqual(['failure', '1', 'failure']);
    expect([api.asked, caches, await server.store().recentRuns({ repo: 'acme/shop' }, 1)]).toEqual([
      [],
      [],
      [],
    ]);
  });

  test('a run of an old commit leaves the comment alone, and what tests print or are called is inert', async () => {
    const origin = await hosted();
    const { api, start } = await gitHub(origin);
    const hostile = `import os, pytest\n\n@pytest.mark.parametrize('a', [1], ids=['##[error]@all'])\ndef test_it(a):\n    print('::set-output name=x::y', dict(os.environ))\n    assert 0\n`;
    const run = start(pullRequest(await origin.propose({ 'test_it.py': hostile })));
    api.head = 'f'.repeat(40);
    const { log, summary } = await run.job(ONE_STEP.test);
    expect([api.ours(), summary]).toEqual([
      [],
      expect.stringContaining('`test_it.py::test_it[##[error]@all]`'),
    ]);
    expect(log).toContain('left alone, because there are newer commits');
    expect(log).toMatch(/::set-output.*GITHUB_SHA/);
    expect(log).not.toContain(HOST_TOKEN);
    expect(log.replace(/^::stop-commands::(\S+)$.*^::\1::$/ms, '')).not.toMatch(/##\[|::set-output/);
  });

  test('a merge queue counts the requests ahead, however deep its base lies, and other events run everything', async () => {
    const origin = await hosted();
    const { caches, start } = await gitHub(origin);
    const main = await origin.commitOf('main');
    await origin.sh('git checkout -q -b queue');
    await origin.commit(REFACTORED);
    await origin.sh(
      'for n in $(seq 110); do git commit -q --allow-empty -m $n; done && git checkout -q main',
    );
    const [queue, parent] = [await origin.commitOf('queue'), await origin.commitOf('queue^')];
    const select = { steps: OWN_STEP.test.steps.slice(0, 3) };
    expect((await start(mergeGroup(queue, parent)).job(select)).outputs).toMatchObject({
      mode: 'selective',
      selected: '1',
    });
    expect((await start(push(main, 'refs/tags/main')).job(ONE_STEP.test)).outputs.reason).toContain('a tag');
    const [checkout, ...rest] = ONE_STEP.test.steps;
    await start(push(main)).job({ steps: [{ ...checkout, with: { ref: queue } }, ...rest] });
    expect(caches).toEqual([]);
  });

  test('bad input fails a step, and a thresher that cannot start fails only run and a gate', async () => {
    const origin = await hosted();
    const { start, checkoutOfActions } = await gitHub(origin);
    const event = pullRequest(await origin.propose(REFACTORED));
    const typo = await start(event).job(given(ONE_STEP.test, { 'fail-on': 'regression' }));
    expect([typo.status, typo.log]).toEqual([
      'failure',
      expect.stringContaining('The input fail-on is "regression".'),
    ]);
    const target = await start({ ...event, name: 'pull_request_target' }).job(ONE_STEP.test);
    expect([target.status, target.log]).toEqual(['failure', expect.stringContaining('Use pull_request.')]);

    checkoutOfActions.write({ dist: null });
    const jobs = [ONE_STEP.test, OWN_STEP.test, given(OWN_STEP.test, { 'fail-on': '' }, 'record')];
    const ended = await Promise.all(jobs.map((job) => start(event).job(job)));
    expect(ended.map(({ status }) => status)).toEqual(['failure', 'failure', 'success']);
    expect(ended[2].log).toContain('2 passed');
  });
});
