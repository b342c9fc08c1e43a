import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cliPath, type Project, repository } from '../support/project.ts';
import { BROKEN_TOTAL, CART_PY, pyshop, TOTAL } from '../support/pyshop.ts';
import { describeWithGo, describeWithPython } from '../support/toolchains.ts';

const ON = ['env', 'THRESHER_TEST_OPTIMIZATION=1'];
const lastCounts = async (project: Project) => (await project.json('history')).runs[0].counts;

describeWithPython('the pytest plugin', () => {
  const pytestIn = async (project: Project) => {
    const path = (await project.thresher('plugin', 'path')).stdout.trim();
    return (...args: string[]) =>
      project.exec([...ON, `PYTHONPATH=${path}`, 'pytest', '-p', 'thresher_plugin', ...args]);
  };

  test('selects by trace, with xdist too, and excuses only what quarantine covers', async () => {
    const project = await pyshop();
    const pytest = await pytestIn(project);
    await project.thresher('run');
    project.write(BROKEN_TOTAL);
    expect(await pytest('-q')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/Leaving out 1 test file and 1 more.*new_regression/s),
    });
    expect(await lastCounts(project)).toEqual({ passed: 0, failed: 1, skipped: 0 });
    await pytest('tests/test_users.py');
    expect(await lastCounts(project)).toEqual({ passed: 1, failed: 0, skipped: 0 });

    await project.commit();
    await project.thresher('run');
    await project.thresher('quarantine', 'add', TOTAL, '--ticket', 'T-1');
    project.write({ 'shop/users.py': 'def name():\n    return "a" + "nn"\n' });
    expect((await pytest('-n', '2')).status).toBe(0);
    expect(await lastCounts(project)).toMatchObject({ failed: 1 });
    expect((await pytest('-x')).status).toBe(1);
    project.write({ 'shop/users.py': 'def name():\n    return "bob"\n' });
    expect((await pytest()).status).toBe(1);
  });

  test('passes where no test is affected, and runs everything where thresher fails', async () => {
    const project = await pyshop();
    const pytest = await pytestIn(project);
    project.write({ 'README.md': 'A shop' });
    expect(await pytest()).toMatchObject({ status: 0, stdout: expect.stringContaining('no tests ran') });
    project.write({ '.thresher.toml': 'not toml' });
    expect(await pytest()).toMatchObject({ status: 0, stdout: expect.stringContaining('3 passed') });
  });
});

describe.each([
  [
    'jest',
    'jest.config.mjs',
    "import { withThresher } from 'thresher/jest';\nexport default withThresher({});",
    [],
  ],
  [
    'vitest',
    'vitest.config.mjs',
    "import { thresher } from 'thresher/vitest';\nexport default { plugins: [thresher()], test: { globals: true } };",
    ['run'],
  ],
])('the %s plugin', (runner, configFile, config, args) => {
  test('selects only when it is switched on, and applies quarantine', async () => {
    const testOf = (name: string) =>
      `${runner === 'jest' ? `const one = require('./${name}.js')` : `import one from './${name}.js'`};\ntest('${name}', () => expect(one).toBe(1));\n`;
    const project = await repository({
      'package.json': { scripts: { test: [runner, ...args].join(' ') } },
      [configFile]: config,
      'cart.js': 'module.exports = 1;\n',
      'users.js': 'module.exports = 2;\n',
      'cart.test.js': testOf('cart'),
      'users.test.js': testOf('users'),
    });
    symlinkSync(dirname(dirname(cliPath())), join(project.linkRunners().root, 'node_modules', 'thresher'));
    const command = [`node_modules/.bin/${runner}`, ...args];

    project.write({ 'cart.js': 'module.exports = 2 - 1;\n' });
    expect((await project.exec(command)).status).toBe(1);
    expect(await project.exec([...ON, ...command])).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('Leaving out 1 test file'),
    });
    expect(await lastCounts(project)).toEqual({ passed: 1, failed: 0, skipped: 0 });

    for (const more of [['no-such-test'], ['--config', configFile]])
      expect((await project.exec([...ON, ...command, ...more])).status).toBe(1);

    await project.commit();
    expect((await project.exec([...ON, ...command])).status).toBe(1);
    await project.thresher('quarantine', 'add', 'users.test.js::users', '--ticket', 'T-1');
    expect((await project.exec([...ON, ...command])).status).toBe(0);
    project.write({ 'cart.js': 'module.exports = 3;\n' });
    expect((await project.exec([...ON, ...command])).status).toBe(1);
  });
});

describeWithPython('--format skip', () => {
  test("lists files and tests, but none that starts a selected test's name", async () => {
    const project = await pyshop({
      'tests/test_more.py':
        'from shop.cart import total\n\n\ndef test_sum():\n    pass\n\n\ndef test_sum_of_none():\n    assert total([]) == 0\n',
    });
    await project.thresher('run');
    expect((await project.thresher('select', '--format', 'skip', '--all')).stdout).toBe('');
    project.write({ 'shop/cart.py': CART_PY.replace('sum(prices)', 'sum(prices, 0)') });
    expect((await project.thresher('select', '--format', 'skip')).stdout).toBe(
      'tests/test_cart.py::test_count\ntests/test_users.py\n',
    );
  });
});

describeWithGo('--format go-skip', () => {
  test('spares a name that another package still has to run', async () => {
    const tests = (name: string, ...names: string[]) =>
      `package ${name}\n\nimport "testing"\n${names.map((test) => `\nfunc ${test}(t *testing.T) {\n\tif One() != 1 {\n\t\tt.Fail()\n\t}\n}\n`).join('')}`;
    const project = await repository({
      'go.mod': 'module shop\n\ngo 1.20\n',
      'cart/cart.go': 'package cart\n\nfunc One() int { return 1 }\n',
      'cart/cart_test.go': tests('cart', 'TestOne'),
      'users/users.go': 'package users\n\nfunc One() int { return 1 }\n',
      'users/users_test.go': tests('users', 'TestOne', 'TestUsers', 'TestTagged'),
      'cart/slow_test.go': `//go:build slow\n\n${tests('cart', 'TestTagged')}`,
    });
    expect((await project.thresher('select', '--format', 'go-skip')).stdout).toBe('^$\n');
    project.write({ 'cart/cart.go': 'package cart\n\nfunc One() int { return 2 }\n' });
    const pattern = (await project.thresher('select', '--format', 'go-skip')).stdout.trim();
    expect(pattern).toBe('^(TestUsers)$');
    expect((await project.exec(['go', 'test', '-skip', pattern, './...'])).stdout).toMatch(/FAIL: TestOne/);
  });
});
