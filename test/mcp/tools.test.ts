import { describe, expect, test } from 'vitest';
import { BROKEN_TOTAL, CART_PY, pyshop, TOTAL } from '../support/pyshop.ts';
import { CART, shop, source, testOf, USERS } from '../support/shop.ts';
import { describeWithPython } from '../support/toolchains.ts';
import { agentIn } from './client.ts';

describeWithPython('an agent in a Python project', () => {
  test('finds its regression, fixes it, and learns what is untested', async () => {
    const project = await pyshop();
    const { call } = await agentIn(project);
    expect(await call('record_test_run')).toMatchObject({ run_id: 1, counts: { passed: 3, failed: 0 } });

    project.write(BROKEN_TOTAL);
    const selection = await call('select_tests');
    expect(selection.tests).toEqual([
      { file: 'tests/test_cart.py', names: ['test_total'], reason: expect.stringContaining('total') },
    ]);
    expect((await project.exec(['sh', '-c', selection.command])).stdout).toMatch(/1 failed/);
    const broken = await call('run_tests');
    expect(broken).toMatchObject({ passed: false, counts: { passed: 0, failed: 1 } });
    expect(broken.failures).toMatchObject([
      { test: TOTAL, verdict: 'new_regression', message: expect.stringContaining('4 == 3') },
    ]);
    expect(broken.next).toMatch(/breaks 1 test/);
    expect((await call('triage_failure')).run_ids).toEqual([2]);
    expect(await call('explain', { test_id: TOTAL })).toMatchObject({
      selected: true,
      recent_results: [{ outcome: 'failed' }, { outcome: 'passed' }],
    });
    expect(await call('explain', { test_id: 'test_users' })).toMatchObject({ selected: false });
    const { tests } = await call('get_test_history', { file_path: 'tests/test_cart.py' });
    expect(tests[0]).toMatchObject({ test: TOTAL, runs: 2, failures: 1 });

    project.write({
      'shop/cart.py': CART_PY.replace('sum(prices)', 'sum(prices, 0)').replace(
        'min(prices)',
        'sorted(prices)[0]',
      ),
    });
    expect(await call('run_tests')).toMatchObject({
      passed: true,
      untested_functions: [{ file: 'shop/cart.py', function: 'cheapest' }],
    });
    expect(await call('analyze_coverage', { changed: true })).toMatchObject({
      change: { total_lines: 2, covered_lines: 1 },
      files: [{ file: 'shop/cart.py', uncovered_lines: '12' }],
    });
  });

  test('has failures judged that it saw by itself', async () => {
    const project = await pyshop({ 'tests/test_old.py': 'def test_old():\n    assert False\n' });
    const { call, refusal } = await agentIn(project);
    await call('run_tests');
    project.write(BROKEN_TOTAL);
    const verdictsOf = ({ failures }) => failures.map(({ test, verdict }) => [test, verdict]);
    const expected = [
      [TOTAL, 'new_regression'],
      ['tests/test_old.py::test_old', 'pre_existing'],
    ];
    const named = await call('triage_failure', {
      test_ids: [TOTAL, 'tests/test_old.py', 'tests/test_cart.py::test_count'],
    });
    expect(verdictsOf(named)).toEqual(expected);
    expect(named.warnings).toEqual([expect.stringMatching(/test_count does not fail now/)]);
    await project.exec(['pytest', '--junitxml=.git/junit.xml']);
    expect(verdictsOf(await call('triage_failure', { junit_paths: ['.git/junit.xml'] }))).toEqual(expected);
    expect(await call('record_test_run', { junit_paths: ['.git/junit.xml'] })).toMatchObject({
      run_id: 2,
      counts: { failed: 2 },
    });
    expect(
      (await refusal('triage_failure', { test_ids: ['tests/test_cart.py::test_nope'] })).message,
    ).toMatch(/No test is called/);
  });

  test('sees why a runner did not start', async () => {
    const project = await pyshop({ 'conftest.py': 'import no_such_module\n' });
    const result = await (await agentIn(project)).call('run_tests');
    expect(result).toMatchObject({
      passed: false,
      output: expect.stringContaining("No module named 'no_such_module'"),
    });
  });
});

describe.each(['legacy', '2026-07-28'] as const)(
  'an agent on protocol %s, in a JavaScript project',
  (protocol) => {
    test('can call every tool, and hears of its progress', async () => {
      const project = await shop({
        'test/coin.test.js': `import assert from 'node:assert';
import { appendFileSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
test('coin', () => {
  console.log('not a message of the protocol');
  appendFileSync('.git/tosses', 'x');
  assert.equal(readFileSync('.git/tosses').length % 2, 1);
});`,
      });
      await project.commit({ 'src/cart.js': source('cart', '2 - 1') });
      const { call, refusal, tools } = await agentIn(project, { protocol });
      const called = new Set<string>();
      const use = (name: string, args = {}, options = {}) => called.add(name) && call(name, args, options);

      expect((await use('record_test_run')).counts.passed).toBe(3);
      const heard: { progress: number; message: string }[] = [];
      const flaky = await use(
        'detect_flaky_tests',
        { runs: 3, files: ['test/coin.test.js'] },
        { onprogress: (note) => heard.push(note) },
      );
      expect(flaky.flaky_tests).toMatchObject([{ node_id: 'test/coin.test.js::coin' }]);
      expect(heard.map(({ message }) => message)).toEqual(
        expect.arrayContaining(['Run 1 of 3', 'Run 3 of 3']),
      );
      expect(heard.map(({ progress }) => progress)).toEqual(heard.map((_, at) => at + 1));

      project.write({ 'src/users.js': source('users', 2) });
      expect((await use('select_tests')).tests.map(({ file }) => file)).toContain(USERS);
      expect((await use('run_tests')).failures[0]).toMatchObject({
        test: `${USERS}::users is one`,
        verdict: 'new_regression',
      });
      expect((await use('triage_failure', { verify: true })).verdict_counts.new_regression).toBe(1);
      expect((await use('explain', { test_id: CART })).selected).toBe(false);
      expect((await use('get_test_history')).runs).toHaveLength(5);
      expect(await use('analyze_coverage', { path: 'src/' })).toMatchObject({
        tests_passed: false,
        files: [],
      });
      expect(await refusal('predict_pr_risk')).toMatchObject({
        code: 'no_trained_model',
        message: expect.stringContaining('train_risk_model'),
      });
      expect((await use('train_risk_model')).caveat).toMatch(/thin/);
      expect((await use('predict_pr_risk')).predictions).toMatchObject([{ file: 'src/users.js' }]);
      expect([...called].sort()).toEqual(tools.map(({ name }) => name).sort());
    });
  },
);

test('only the tools that change nothing say so', async () => {
  const { tools } = await agentIn(await shop());
  const named = (hint: string) =>
    tools.flatMap(({ name, annotations }) => (annotations[hint] ? name : [])).sort();
  expect(named('readOnlyHint')).toEqual(['explain', 'get_test_history', 'select_tests']);
  expect(named('destructiveHint')).toEqual([
    'analyze_coverage',
    'detect_flaky_tests',
    'record_test_run',
    'run_tests',
    'triage_failure',
  ]);
});

test('the tests run where the state folder cannot be written', async () => {
  const project = await shop({ taken: '' });
  project.write({ 'src/cart.js': source('cart', 2) });
  const { call } = await agentIn(project, { env: { THRESHER_STATE_DIR: 'taken/state' } });
  expect(await call('run_tests')).toMatchObject({
    counts: { passed: 0, failed: 1 },
    warnings: [expect.stringContaining('The results were not stored')],
  });
});

test('a test that never ran is not given the history of one with a longer name', async () => {
  const project = await shop({
    'report.xml': `<testsuite name="s"><testcase name="total with tax" file="${CART}"/></testsuite>`,
  });
  await project.json('record', 'report.xml');
  const { call } = await agentIn(project);
  const resultsOf = async (name: string) =>
    (await call('explain', { test_id: `${CART}::${name}` })).recent_results;
  expect(await resultsOf('total with tax')).toHaveLength(1);
  expect(await resultsOf('total')).toEqual([]);
});

test('a large selection is cut, and its command still names every file', async () => {
  const files = Array.from({ length: 300 }, (_, at) => `test/a-rather-long-name-${at}.test.js`);
  const project = await shop(Object.fromEntries(files.map((file) => [file, testOf('cart')])));
  project.write({ 'src/cart.js': source('cart', 2) });
  const { selected_files, cut, command } = await (await agentIn(project)).call('select_tests');
  expect({ selected_files, cut }).toEqual({
    selected_files: 301,
    cut: [expect.stringMatching(/^tests: only the first \d+ of 301$/)],
  });
  const script = await project.sh(command.replace(/^sh /, 'cat '));
  expect(files.filter((file) => !script.includes(file))).toEqual([]);
});
