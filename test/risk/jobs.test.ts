// Budgets, plans and shards, through the command line.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toDuration } from '../../src/cli/schedule-options.ts';
import { Project, repository } from '../support/project.ts';
import { describeWithPython } from '../support/toolchains.ts';

const SECONDS = { a: 8, b: 5, c: 4, d: 3, e: 2, f: 2 };
const FILES = Object.keys(SECONDS).map((name) => `test_${name}.py`);
const filesIn = ({ tests }) => tests.map(({ file }) => file);

async function timedShop() {
  const tests = FILES.map((file) => [
    file,
    'from shop import price\n\n\ndef test_it():\n    assert price()\n',
  ]);
  const project = await repository({
    'pytest.ini': '[pytest]\n',
    'shop.py': 'def price():\n    return 1\n',
    ...Object.fromEntries(tests),
  });
  const cases = Object.entries(SECONDS).map(
    ([name, time]) => `<testcase classname="test_${name}" name="test_it" time="${time}"/>`,
  );
  const { root } = new Project().write({ 'junit.xml': `<testsuite>${cases.join('')}</testsuite>` });
  await project.json('record', join(root, 'junit.xml'));
  return project;
}

test.each([
  ['90s', 90_000],
  ['5m', 300_000],
  ['1h30m', 5_400_000],
  [' 1H 30 min ', 5_400_000],
  ['1.5h', 5_400_000],
  ['2m30s', 150_000],
  ['250ms', 250],
])('%s is a time', (text, ms) => expect(toDuration(text)).toBe(ms));

test.each(['', '90', '0s', '-5m', '1,5m', '1 5m', '30m1h', '5 minutes or so', '1e3s'])(
  '"%s" is no time',
  (text) => expect(() => toDuration(text)).toThrow('such as 90s, 5m'),
);

test.each([
  ['--shard', '0/2', '2/8'],
  ['--shard', '3/2', '2/8'],
  ['--budget', 'soon', '1h30m'],
  ['--shadow', '150%', '10%'],
])('%s %s is a usage error that shows the form', async (flag, value, form) => {
  expect(await new Project().thresher('select', flag, value)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(form),
  });
});

describeWithPython('jobs', () => {
  test('a budget says what it left out, and --rest runs just that, though the history has changed', async () => {
    const project = await timedShop();
    const { stdout, stderr } = await project.thresher('run', '--all', '--budget', '8s', '--json');
    const { selection, counts, complete } = JSON.parse(stdout);
    expect([filesIn(selection), counts.passed, complete]).toEqual([
      ['test_e.py', 'test_f.py', 'test_d.py'],
      3,
      false,
    ]);
    expect(selection).toMatchObject({
      mode: 'selective',
      skipped: [],
      budget: { left_out: 3, left_out_s: 17 },
    });
    expect(stderr).toContain('The budget of 8.0 s leaves out 3 test files, about 17.0 s');

    await project.json('select', '--all', '--budget', '1h');
    const rest = await project.json('run', '--rest');
    expect([filesIn(rest.selection), rest.counts.passed]).toEqual([
      ['test_c.py', 'test_b.py', 'test_a.py'],
      3,
    ]);
    expect((await project.json('history')).runs.map(({ complete }) => complete)).toEqual([
      false,
      false,
      false,
    ]);

    project.write({ 'shop.py': 'def price():\n    return 2\n' });
    const other = await project.json('select', '--rest', '--budget', '1h');
    expect([other.tests.length, other.warnings]).toEqual([6, [expect.stringContaining('--rest takes all')]]);
  });

  test('a budget divides a traced file by its functions', async () => {
    const project = await repository({
      'pytest.ini': '[pytest]\n',
      'shop.py': 'def price():\n    return 1\n',
      'test_shop.py':
        'import time\nfrom shop import price\n\n\ndef test_slow():\n    time.sleep(1.1)\n    assert price() == 1\n\n\ndef test_quick():\n    assert price()\n',
    });
    await project.json('run', '--all');
    project.write({ 'shop.py': 'def price():\n    return 2\n' });
    const within = await project.json('run', '--budget', '1s');
    expect([within.counts, within.selection.budget.left_out_tests]).toEqual([
      { passed: 1, failed: 0, skipped: 0 },
      [{ file: 'test_shop.py', name: 'test_slow' }],
    ]);
    expect((await project.json('run', '--rest')).counts).toEqual({ passed: 0, failed: 1, skipped: 0 });
  });

  test('a budget divides a file whose tests are no longer known, and the rest takes any new ones', async () => {
    const project = await repository({
      'pytest.ini': '[pytest]\n',
      'shop.py': 'EXTRAS = []\n',
      'test_shop.py': `import time
from shop import EXTRAS

for name in EXTRAS:
    globals()[name] = lambda: 1 / 0


def test_slow():
    time.sleep(1.1)


def test_quick():
    pass
`,
    });
    await project.json('run', '--all');
    project.write({ 'shop.py': 'EXTRAS = ["test_new"]\n' });
    const output = async (...flags: string[]) =>
      (await project.exec(['sh', '-c', (await project.json('select', ...flags)).command])).stdout;
    expect(await output('--budget', '1s')).toMatch(/= 1 passed in/);
    expect(await output('--rest')).toContain('FAILED test_shop.py::test_new');
    expect((await project.json('run', '--rest')).counts).toEqual({ passed: 1, failed: 1, skipped: 0 });
  });

  test('shards of one plan are balanced on machines with no history, and complete their commit together', async () => {
    const project = await timedShop();
    const planned = await project.json('select', '--all', '--plan', 'plan.json', '--target-time', '13s');
    expect(planned.suggested_shards).toEqual({ count: 2, target_s: 13, slowest_s: 12 });
    const plan = JSON.parse(readFileSync(join(project.root, 'plan.json'), 'utf8'));
    project.write({ 'plan.json': `\ufeff${JSON.stringify(plan, null, 2).replaceAll('\n', '\r\n')}` });
    project.env.THRESHER_STATE_DIR = new Project().root;
    const shard = (share: string) =>
      project.json('run', '--plan', 'plan.json', '--shard', share, '--ci-run-id', '7');
    const rollup = () =>
      project.thresher('rollup', '--ci-run-id', '7', '--fail-on', 'new_regression', '--json');

    const first = await shard('1/2');
    const early = await rollup();
    expect([early.status, JSON.parse(early.stdout).missing_shards]).toEqual([
      4,
      [{ variant: '', shard: '2/2' }],
    ]);
    const second = await shard('2/2');
    expect([first, second].map(({ selection }) => selection.estimated_s)).toEqual([12, 12]);
    expect([first, second].flatMap(({ selection }) => filesIn(selection)).sort()).toEqual(FILES);
    expect([first.counts.passed + second.counts.passed, (await rollup()).status]).toEqual([6, 0]);
    expect((await project.json('history')).runs.map(({ complete }) => complete)).toEqual([true, false]);
  });

  test('a plan that is missing, damaged or for other code runs nothing', async () => {
    const project = await timedShop();
    const refusal = async () => {
      const { status, stdout, stderr } = await project.thresher(
        'select',
        '--plan',
        'plan.json',
        '--shard',
        '1/2',
      );
      return `${status} ${stdout}${stderr}`;
    };
    expect(await refusal()).toMatch(/^2 .*There is no plan at plan.json/);
    expect((await project.json('select', '--plan', 'shop.py')).error.message).toContain(
      'it exists, and is no plan',
    );
    await project.json('select', '--all', '--plan', 'plan.json');
    project.write({ 'test_new.py': 'def test_it():\n    pass\n' });
    expect(await refusal()).toMatch(/^2 .*made for other code/);
    project.write({
      'plan.json': readFileSync(join(project.root, 'plan.json'), 'utf8').replace('test_a.py', 'test_z.py'),
    });
    expect(await refusal()).toMatch(/^2 .*was edited or cut short/);
  });

  test("a plan's budget is shared by its shards and its rest, and rollup says what is still left out", async () => {
    const project = await timedShop();
    const { command } = await project.json('select', '--all', '--plan', 'plan.json', '--budget', '8s');
    expect(command).toMatch(/^echo 'thresher: a budget leaves out 3 /);
    project.env.THRESHER_STATE_DIR = new Project().root;
    project.env.CI_PIPELINE_ID = '7';
    const shards = async (...flags: string[]) => {
      const job = (share: string) => project.json('run', '--plan', 'plan.json', '--shard', share, ...flags);
      return [await job('1/2'), await job('2/2')].flatMap(({ selection }) => filesIn(selection)).sort();
    };
    expect([await shards('--order', 'path'), (await project.json('rollup')).left_out]).toEqual([
      FILES.slice(3),
      3,
    ]);
    expect(await shards('--rest', '--run-attempt', '2')).toEqual(FILES.slice(0, 3));
    expect(await project.json('rollup')).toMatchObject({ left_out: 0, run_ids: [1, 2, 3, 4] });
  });

  test('a test that another one pollutes does not pass by being moved ahead, nor count as flaky if it is', async () => {
    const shop = (body: string) => ({ 'shop.py': `STATE = []\n\n\ndef touch():\n    ${body}\n` });
    const project = await repository({
      '.gitignore': '__pycache__\n',
      'pytest.ini': '[pytest]\n',
      ...shop('pass'),
      'test_a.py': 'import shop\n\n\ndef test_polluter():\n    shop.touch()\n',
      'test_b.py': 'import shop\n\n\ndef test_victim():\n    assert shop.touch and shop.STATE == []\n',
    });
    project.write(shop('STATE.append(1)'));
    const passes = async (...flags: string[]) => (await project.json('run', '--no-trace', ...flags)).passed;
    expect([await passes(), await passes(), await passes('--all'), await passes('--order', 'risk')]).toEqual([
      false,
      false,
      false,
      true,
    ]);
    expect((await project.json('run', '--no-trace')).verdicts).toMatchObject([{ verdict: 'unknown' }]);
    expect((await project.thresher('flaky', 'list')).stdout).toBe('');
  });
});
