import { expect, test } from 'vitest';
import { openRepository } from '../../src/checkout/repository.ts';
import { recallReport } from '../../src/operations/history/recall.ts';
import { withStore } from '../../src/operations/workspace.ts';
import { compareShadow, isSampled } from '../../src/risk/shadow.ts';
import { REPO, result, run } from '../store/runs.ts';
import { repository } from '../support/project.ts';
import { describeWithPython } from '../support/toolchains.ts';
import { BY_IMPORT, ranking, selecting } from './support.ts';

test('a share of run IDs is sampled, and a larger share keeps them', () => {
  const ids = Array.from({ length: 4000 }, (_, at) => String(17_000_000 + at));
  const sampled = (percent: number) => ids.filter((id) => isSampled(id, percent));
  expect([sampled(0).length, sampled(100).length]).toEqual([0, 4000]);
  expect(sampled(10).length / 4000).toBeCloseTo(0.1, 1);
  expect(sampled(10).every((id) => isSampled(id, 25))).toBe(true);
});

test('each miss gets its cause, and failures that are not the change’s are counted apart', () => {
  const skipped = new Map(['lost', 'shaky', 'flaky', 'red', 'green'].map((file) => [file, 'unaffected']));
  const selected = selecting({ caught: BY_IMPORT, slow: BY_IMPORT }, { skipped });
  const budgeted = selecting({ caught: BY_IMPORT }, { skipped: new Map([...skipped, ['slow', 'budget']]) });
  const { past } = ranking({});
  past.flakes.set('shaky::t', 1);
  const results = [
    ...['caught', 'slow', 'unlisted', 'shaky', 'lost', 'flaky', 'red'].map((file) =>
      result(`${file}::t`, 'failed'),
    ),
    result('suite::t', 'failed', { file: undefined }),
    result('green::t', 'passed', { durationMs: 993 }),
  ];
  const verdicts = new Map([
    ['flaky::t', 'flaky'],
    ['red::t', 'pre_existing'],
  ] as const);
  const compare = (...changes) => compareShadow({ selected, budgeted, past, changes }, results, verdicts);

  const code = { path: 'shop.py', role: 'data', code: {} };
  const shadow = compare(code, { path: 'README.md', role: 'prose' });
  expect(shadow).toMatchObject({
    selective: true,
    selected: 1,
    time_saved_s: 1,
    caught: 1,
    flaky: 1,
    pre_existing: 1,
  });
  expect(shadow.misses.map(({ test, cause, rule }) => [test, cause, rule])).toEqual([
    ['slow::t', 'budget', null],
    ['unlisted::t', 'new_test', null],
    ['shaky::t', 'flaky_history', null],
    ['lost::t', 'no_link', '[[depends]]\ntests = ["lost"]\non = ["shop.py"]'],
    ['suite::t', 'unknown', null],
  ]);
  expect(compare(code, { path: 'rates[1].csv', role: 'data' }).misses[3]).toMatchObject({
    cause: 'config_gap',
    rule: '[[depends]]\ntests = ["lost"]\non = ["rates\\\\[1\\\\].csv"]',
  });
});

test('the report counts a CI run once, by the last attempt of each leg, and by week', async () => {
  const { root } = await repository({});
  const miss = { test: 'a::t', cause: 'no_link', verdict: 'unknown', rule: null };
  const uploads = [
    [0, { ciRunId: '1', attempt: 1, variant: 'a' }, { caught: 50 }],
    [1, { ciRunId: '1', attempt: 2, variant: 'a' }, { caught: 1, misses: [miss] }],
    [2, { ciRunId: '1', attempt: 1, variant: 'b' }, { caught: 1 }],
    [7 * 1440, {}, { caught: 3, selective: false, time_saved_s: 0 }],
  ];
  await withStore(await openRepository(root), async (store) => {
    const usual = {
      selective: true,
      test_time_s: 10,
      time_saved_s: 6,
      misses: [],
      flaky: 0,
      pre_existing: 0,
    };
    for (const [minute, more, shadow] of uploads)
      await store.saveShadowResult(REPO, (await store.saveRun(run(minute, [], more))).id, {
        ...usual,
        ...shadow,
      });
  });
  expect(await recallReport({ cwd: root, repo: REPO, days: 0, by: 'week' })).toMatchObject({
    runs: 2,
    recall_pct: 83.3,
    selective: { runs: 1, caught: 2, missed: 1, recall_pct: 66.6 },
    time_saved_pct: 40,
    weeks: [
      { week_of: '2024-12-30', missed: 1 },
      { week_of: '2025-01-06', recall_pct: 100 },
    ],
  });
  expect((await recallReport({ cwd: root, repo: REPO, days: 30 })).runs).toBe(0);
});

describeWithPython('shadow runs', () => {
  // One test leaves a value behind for another, which neither imports nor runs the code that made it.
  const files = {
    '.gitignore': '__pycache__\n',
    'pytest.ini': '[pytest]\n',
    'shop.py': 'def currency():\n    return "EUR"\n',
    'test_a.py':
      'import os\nfrom shop import currency\n\n\ndef test_sets():\n    os.environ["CURRENCY"] = currency()\n',
    'test_b.py': 'import os\n\n\ndef test_reads():\n    assert os.environ.get("CURRENCY", "EUR") == "EUR"\n',
  };
  const edit = { 'shop.py': files['shop.py'].replace('EUR', 'USD') };

  test('a planted miss shows in the report with its cause, and its rule selects the test', async () => {
    const project = await repository(files);
    await project.sh('git checkout -qb change');
    await project.commit(edit);
    const { status, stderr } = await project.thresher('run', '--shadow', 'always', '--fail-fast');
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/would have run 1 of 2 tests, .* caught 0 of 1 failure/),
    ]);

    const { stdout } = await project.thresher('report', '--by', 'week');
    expect(stdout).toContain(
      'Recall 0% (0 of 1) over 1 shadow run; selective runs only: 0% (0 of 1) over 1.',
    );
    expect(stdout).toContain('test_b.py::test_reads (no_link: ');
    await project.sh('git checkout -qb other');
    project.write({ '.thresher.toml': stdout.slice(stdout.indexOf('[[depends]]')) });
    expect((await project.json('explain', 'test_b.py')).selected).toBe(true);
  });

  test('the shards of a plan follow its decision', async () => {
    const project = (await repository(files)).write(edit);
    await project.json('select', '--plan', 'plan.json', '--shadow', 'always');
    const shard = async (share: string) =>
      (await project.json('select', '--plan', 'plan.json', '--shard', share)).tests;
    expect([...(await shard('1/2')), ...(await shard('2/2'))].map(({ file }) => file)).toEqual([
      'test_a.py',
      'test_b.py',
    ]);
  });

  test('record compares what select --shadow left, and only that', async () => {
    const project = await repository(files);
    project.write(edit);
    const job = async (shadow: string, ciRunId: string) => {
      const { command } = await project.json('select', '--shadow', shadow, '--ci-run-id', ciRunId);
      await project.exec(['sh', '-c', `${command} --junitxml=junit.xml`]);
      return (await project.json('record', 'junit.xml', '--ci-run-id', '1')).shadow;
    };
    expect(await job('always', '1')).toMatchObject({
      tests: 2,
      misses: [{ test: 'test_b.py::test_reads', cause: 'no_link' }],
    });
    expect(await job('always', '2')).toBe(null);
    expect(await job('0%', '1')).toBe(null);
  });
});
