import { expect, test } from 'vitest';
import { describeWithRunners } from '../runners/js-support.ts';
import { repository } from '../support/project.ts';
import { describeWithGo, describeWithPython } from '../support/toolchains.ts';
import { luckyRepository, PYTHON_SHOP, verdictsOf } from './support.ts';

const FLAKE = 'tests/test_shop.py::test_flake';
const GREEN_SHOP = { ...PYTHON_SHOP, 'shop.py': PYTHON_SHOP['shop.py'].replace('"a"', '"b"') };

const detect = async (project, ...args) =>
  JSON.parse((await project.thresher('flaky', 'detect', '--json', ...args)).stdout);
const json = async (project, ...args) => JSON.parse((await project.thresher(...args, '--json')).stdout);

describeWithPython('flaky tests', () => {
  test('detect stores outcomes and rates, tells order dependence apart, and teaches triage', async () => {
    const pair =
      'STATE = []\n\n\ndef test_first():\n    STATE.append(1)\n\n\ndef test_victim():\n    assert STATE\n';
    const { project, jinx } = await luckyRepository({ ...PYTHON_SHOP, 'tests/test_pair.py': pair });
    jinx('flake');
    const report = await detect(project, '--runs', '3', '--shuffle', '--seed', '1');
    expect(report).toMatchObject({
      runs_completed: 3,
      total_tests_observed: 11,
      flaky_tests: [
        {
          node_id: FLAKE,
          outcomes: ['failed', 'passed', 'passed'],
          flakiness_rate: 0.333,
          majority_outcome: 'passed',
        },
      ],
      order_dependent_tests: [{ node_id: 'tests/test_pair.py::test_victim', usual_outcome: 'passed' }],
      failing_tests: ['tests/test_shop.py::test_broken'],
      run_failures: [],
      warnings: [],
    });
    expect((await json(project, 'flaky', 'list')).tests).toMatchObject([
      {
        test: FLAKE,
        flakes: 1,
        runs: 3,
        branches: ['main'],
        detected: { kind: 'flaky', flakiness_rate: 0.333 },
      },
      { flakes: 0, detected: { kind: 'order_dependent', seed: report.order_dependent_tests[0].seed } },
    ]);

    await project.json('run', '--all');
    await project.sh('git checkout -qb change');
    await project.commit({ 'notes.py': 'X = 1\n' });
    jinx('flake');
    expect(verdictsOf(await project.json('run', '--all'))).toEqual({
      flake: 'flaky medium',
      broken: 'pre_existing high',
    });
    expect((await detect(project, '--runs', '2', '--file', 'tests/test_pair.py')).total_tests_observed).toBe(
      2,
    );
    expect((await detect(project, '--file', 'nowhere')).error.message).toBe(
      '--file "nowhere" is no test file, and holds none.',
    );
  });

  test('a test in quarantine still runs, and only its known failure is excused', async () => {
    const { project, jinx } = await luckyRepository(GREEN_SHOP);
    const statusOf = async (...args) => (await project.thresher('run', '--all', ...args)).status;
    jinx('price');
    expect(await statusOf('--respect-quarantine')).toBe(1);
    expect(
      await json(project, 'quarantine', 'add', 'test_price', '--ticket', 'SHOP-1', '--expires', '2w'),
    ).toMatchObject({
      test: 'tests/test_shop.py::test_price',
      signatures: [expect.stringContaining('timed out after <time>')],
    });
    jinx('price');
    expect(await statusOf()).toBe(1);
    jinx('price');
    const excused = await project.json('run', '--all', '--respect-quarantine');
    expect([excused.passed, excused.counts.failed]).toEqual([true, 1]);

    project.write({ 'shop.py': GREEN_SHOP['shop.py'].replace('return 1', 'return 2') });
    const other = await project.json('run', '--all', '--respect-quarantine');
    expect([other.passed, other.verdicts[0].reasons.at(-1)]).toEqual([
      false,
      'it is in quarantine (SHOP-1), but not for this failure',
    ]);
  });

  test('a new test that flakes fails the run where the policy repeats it', async () => {
    const { project } = await luckyRepository({
      ...GREEN_SHOP,
      '.thresher.toml': '[flaky]\nrepeat_new = 2\n',
    });
    project.write({
      'tests/test_fresh.py': `import os
from pathlib import Path


def test_every_other_time():
    with Path(os.environ["LUCK"], "count").open("a") as count:
        count.write(".")
        assert count.tell() % 2
`,
    });
    expect(await project.json('run')).toMatchObject({
      passed: false,
      counts: { passed: 1, failed: 0 },
      new_flakes: [
        { test: 'tests/test_fresh.py::test_every_other_time', outcomes: ['passed', 'failed', 'passed'] },
      ],
    });
  });
});

describeWithGo('shuffling in Go', () => {
  test('finds a test that needs the one before it', async () => {
    const project = await repository({
      'go.mod': 'module example.com/shop\n\ngo 1.21\n',
      'a_test.go':
        'package a\n\nimport "testing"\n\nvar set bool\n\nfunc TestFirst(t *testing.T) { set = true }\nfunc TestVictim(t *testing.T) { if !set { t.Fail() } }\n',
    });
    expect((await detect(project, '--runs', '2', '--seed', '2')).order_dependent_tests).toMatchObject([
      { node_id: 'a_test.go::TestVictim' },
    ]);
  });
});

describeWithRunners('shuffling in JavaScript', () => {
  test.each(['jest', 'vitest run --globals'])(
    '%s finds a test that needs those before it',
    async (script) => {
      const project = await repository({
        'package.json': { scripts: { test: script } },
        'a.test.js': `let count = 0;\nfor (const n of [1, 2, 3, 4, 5, 6, 7, 8, 9]) test('step ' + n, () => void count++);\ntest('victim', () => expect(count).toBe(9));`,
      });
      expect(
        (await detect(project.linkRunners(), '--runs', '2', '--seed', '1')).order_dependent_tests,
      ).toMatchObject([{ node_id: 'a.test.js::victim' }]);
    },
  );
});
