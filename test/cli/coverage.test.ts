import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { JUNIT_5, source as javaSource, parentPom, pom, testClass } from '../support/jvm.ts';
import { type Project, repository } from '../support/project.ts';
import { BROKEN_TOTAL, CART_PY, pyshop } from '../support/pyshop.ts';
import { CART, selected, shop, source, USERS } from '../support/shop.ts';
import { describeWithGo, describeWithMaven, describeWithPython } from '../support/toolchains.ts';

const gapsIn = ({ files }) =>
  Object.fromEntries(
    files.flatMap(({ file, uncovered_lines }) =>
      uncovered_lines.length > 0 ? [[file, uncovered_lines]] : [],
    ),
  );
const isClean = async (project: Project) => expect(await project.sh('git status --porcelain')).toBe('');

describeWithPython('coverage under pytest', () => {
  test("has coverage.py's own totals, worst file first, and leaves nothing behind", async () => {
    const project = await pyshop();
    const ours = await project.json('coverage');
    await isClean(project);
    await project.sh('pytest --cov --cov-report=json:.git/native.json');
    const { totals } = JSON.parse(readFileSync(join(project.root, '.git/native.json'), 'utf8'));
    expect([ours.total_covered_lines, ours.total_statements]).toEqual([
      totals.covered_lines,
      totals.num_statements,
    ]);
    expect(ours.files[0]).toMatchObject({ file: 'shop/cart.py', uncovered_lines: [10, 11, 12] });

    project.write({ 'shop/cart.py': CART_PY.replace('None', '0'), 'shop/tax.py': 'RATE = 2\n' });
    expect((await project.json('coverage', '--base', 'main')).change).toMatchObject({
      files: [{ file: 'shop/cart.py', uncovered_lines: [11] }],
      unmeasured_files: ['shop/tax.py'],
    });
  });

  test('contexts spare the tests that ran no changed file, until anything but a body changes', async () => {
    const project = await pyshop({
      'tests/test_both.py':
        'from shop import cart, users\n\n\ndef test_cart():\n    assert cart.total([1]) == 1\n\n\ndef test_users():\n    assert users.name()\n',
    });
    await project.sh(
      'pytest --cov --cov-context=test && coverage json --show-contexts -o .git/contexts.json',
    );
    expect((await project.json('coverage', '--upload', '.git/contexts.json')).uploaded.stored).toBe(5);
    const skips = async () =>
      (await project.thresher('select', '--format', 'skip')).stdout.trim().split('\n');
    project.write({ 'shop/cart.py': `${CART_PY}\nprint(1 / 0)\n` });
    expect(await skips()).toEqual(['tests/test_users.py']);
    project.write(BROKEN_TOTAL);
    const { counts } = await project.json('run');
    expect(counts).toEqual({ passed: 1, failed: 2, skipped: 0 });
  });
});

describeWithPython('uploaded contexts spare no test that', () => {
  test.each([
    [
      'gets the result from a cache in the caller',
      'from shop.kept import kept\n\n\ndef test_late():\n    assert kept() == 3\n',
    ],
    [
      'starts a process',
      'import subprocess\nimport sys\n\nfrom shop.cart import total\n\n\ndef test_late():\n    code = "from shop.cart import total as t; assert t([1]) == 1"\n    subprocess.run([sys.executable, "-c", code], check=True)\n\n\ndef test_other():\n    assert total\n',
    ],
  ])('%s', async (what, late) => {
    const project = await pyshop({
      'shop/kept.py':
        'from functools import cache\n\nfrom shop.cart import total\n\n\n@cache\ndef kept():\n    return total([1, 2])\n',
      ...(what.includes('cache') && { 'tests/test_early.py': late }),
      'tests/test_late.py': late,
    });
    await project.sh(
      'pytest --cov --cov-context=test && coverage json --show-contexts -o .git/contexts.json',
    );
    await project.thresher('coverage', '--upload', '.git/contexts.json');
    const { failures } = await project.write(BROKEN_TOTAL).json('run');
    expect(failures.map(({ test }) => test)).toContain('tests/test_late.py::test_late');
  });
});

const HALF_TESTED = 'exports.used = () => 1;\nexports.unused = () => {\n  return 2;\n};\n';

describe.each([
  ['jest', 'jest', "test('used', () => expect(require('./cart.js').used()).toBe(1));", HALF_TESTED],
  [
    'vitest',
    'vitest run --globals',
    "import { used } from './cart.js';\ntest('used', () => expect(used()).toBe(1));",
    HALF_TESTED.replaceAll('exports.', 'export const '),
  ],
  [
    'node:test',
    'node --test',
    "require('node:test')('used', () => void require('./cart.js').used());",
    HALF_TESTED,
  ],
])('coverage under %s', (_runner, script, tests, cart) => {
  test('names the line that no test runs', async () => {
    const project = await repository({
      'package.json': { scripts: { test: script } },
      'cart.js': cart,
      'cart.test.js': tests,
    });
    const analysis = await project.linkRunners().json('coverage');
    expect(analysis).toMatchObject({ tests_passed: true, warnings: [] });
    expect(gapsIn(analysis)).toEqual({ 'cart.js': expect.arrayContaining([3]) });
    await isClean(project);
  });
});

describeWithGo('coverage under go test', () => {
  test("counts what another package's tests run", async () => {
    const project = await repository({
      'go.mod': 'module example.com/shop\n\ngo 1.20\n',
      'cart/cart.go': 'package cart\n\nfunc Used() int { return 1 }\n\nfunc Unused() int { return 2 }\n',
      'web/web_test.go':
        'package web\n\nimport (\n\t"example.com/shop/cart"\n\t"testing"\n)\n\nfunc TestUsed(t *testing.T) { cart.Used() }\n',
    });
    expect(gapsIn(await project.json('coverage'))).toEqual({ 'cart/cart.go': [5] });
  });
});

describeWithMaven('coverage under Maven', () => {
  test('needs no JaCoCo in the POM', async () => {
    const project = await repository({
      '.gitignore': 'target/\n',
      'pom.xml': parentPom('core'),
      'core/pom.xml': pom('core', [JUNIT_5]),
      ...javaSource(
        'core',
        'Maths',
        'public interface Maths {\n  static int twice(int n) { return n * 2; }\n  static int half(int n) { return n / 2; }\n}',
      ),
      ...testClass('core', 'TwiceTest', 'Maths.twice(2) == 4'),
    });
    expect(gapsIn(await project.json('coverage'))).toEqual({ 'core/src/main/java/shop/Maths.java': [5] });
  });
});

describe('reports', () => {
  const LCOV = 'SF:/ci/build/src/cart.js\nDA:1,0\nDA:2,0\nend_of_record\n';

  test('are merged, whatever machine and line endings they come from', async () => {
    const project = await shop();
    project.write({
      'a.info': `\uFEFF${LCOV.replaceAll('\n', '\r\n')}`,
      'b.info': LCOV.replace('DA:1,0', 'DA:1,3'),
    });
    expect(await project.json('coverage', 'a.info', 'b.info')).toMatchObject({
      total_statements: 2,
      files: [{ file: 'src/cart.js', uncovered_lines: [2] }],
    });
  });

  test.each([
    ['', /empty/],
    ['{"files": ', /broken JSON/],
    ['<coverage><packages>', /a\.info/],
    ['hello', /a\.info/],
  ])('%j is refused with its cause', async (text, cause) => {
    const project = (await shop()).write({ 'a.info': text });
    expect(await project.thresher('coverage', 'a.info')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(cause),
    });
  });
});

describe('uploaded coverage', () => {
  const BOTH =
    "import { test } from 'node:test';\nimport { cart } from '../src/cart.js';\nimport { users } from '../src/users.js';\ntest('users', () => void (users() || cart()));\n";
  const uploaded = async () => {
    const project = await shop({ [USERS]: BOTH, 'src/tax.js': source('tax') });
    project.write({
      '.git/by-test.json': { [CART]: ['src/cart.js', 'src/tax.js'], [USERS]: ['src/users.js'] },
    });
    expect((await project.thresher('coverage', '--upload', '.git/by-test.json')).status).toBe(0);
    return project;
  };

  test('spares a test that did not run the file, and adds one that no import shows', async () => {
    const project = await uploaded();
    expect(await selected(project.write({ 'src/cart.js': source('cart', 2) }))).toEqual([CART]);
    expect(await selected(project, '--no-trace')).toEqual([CART, USERS]);
    expect(
      await selected(project.write({ 'src/cart.js': source('cart'), 'src/tax.js': source('tax', 2) })),
    ).toEqual([CART]);
  });

  test.each([
    ['code that runs at load', { 'src/cart.js': `${source('cart')}throw new Error();\n` }],
    ['a file that it does not know', { 'src/cart.js': source('cart', 2), 'data.csv': '1' }],
    ['the test itself', { 'src/cart.js': source('cart', 2), [USERS]: `${BOTH}test('more', () => {});\n` }],
  ])('spares nothing after a change to %s', async (_what, files) => {
    expect(await selected((await uploaded()).write(files))).toEqual([CART, USERS]);
  });

  test('spares no test whose files have changed since it was measured', async () => {
    const project = await uploaded();
    await project.commit({ 'src/users.js': source('users', '2 - 1') });
    expect(await selected(project.write({ 'src/cart.js': source('cart', 2) }))).toEqual([CART, USERS]);
  });

  test('is refused once the code has changed', async () => {
    const project = await uploaded();
    await project.commit({ 'src/users.js': source('users', '2 - 1') });
    expect(await project.thresher('coverage', '--upload', '.git/by-test.json')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('older than src/users.js'),
    });
  });

  test('is refused from a branch', async () => {
    const project = await shop();
    await project.write({ '.git/by-test.json': { [CART]: ['src/cart.js'] } }).sh('git checkout -q -b topic');
    expect(await project.thresher('coverage', '--upload', '.git/by-test.json')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('default branch'),
    });
  });
});
