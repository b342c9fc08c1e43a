import { describe, expect, test } from 'vitest';
import { parseJunit } from '../../src/reports/junit/parse.ts';
import { createResultMapper } from '../../src/reports/junit/results.ts';
import { Project } from '../support/project.ts';
import { describeWithPython, PYTHON } from '../support/toolchains.ts';

/** `outcome id` for each result of a report, in a checkout of these files. */
async function resultsOf(xml: string, contents: Record<string, string>, hints = ['']) {
  const toResults = createResultMapper({
    files: new Map(Object.entries(contents)),
    read: (path) => contents[path],
  });
  return toResults(await parseJunit([Buffer.from(xml)]), hints).map(({ outcome, id }) => `${outcome} ${id}`);
}

const empty = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, '']));

describeWithPython('reports from pytest', () => {
  const files = {
    'api/pytest.ini': '[pytest]\npythonpath = .',
    'api/base.py': 'class Base:\n    def test_inherited(self): pass',
    'api/tests/v1.2/test_broken.py': 'import missing_module',
    'api/tests/test_guide.txt': '>>> 1\n1\n',
    'api/tests/test_cart.py': `
import pytest
from base import Base
class TestCart(Base):
    class TestInner:
        @pytest.mark.parametrize('value', ['a.b::c/d'])
        def test_total(self, value): pass
@pytest.fixture
def leaky():
    yield
    raise OSError()
def test_twice(leaky): assert False
`,
  };

  test.each(['xunit1', 'xunit2'])('give node IDs from the root, as %s', async (family) => {
    const project = new Project().write(files);
    const options = ['--continue-on-collection-errors', '--junitxml=out.xml', '-o', `junit_family=${family}`];
    await project.exec([PYTHON, '-m', 'pytest', '-p', 'no:cov', '-p', 'no:xdist', ...options], 'api');
    expect((await resultsOf(await project.sh('cat api/out.xml'), files)).sort()).toEqual([
      'errored api/tests/v1.2/test_broken.py',
      'failed api/tests/test_cart.py::test_twice',
      'passed api/tests/test_cart.py::TestCart::TestInner::test_total[a.b::c/d]',
      'passed api/tests/test_cart.py::TestCart::test_inherited',
      'passed api/tests/test_guide.txt::test_guide.txt',
    ]);
  });
});

describe('reports from real JavaScript runners', () => {
  test('Vitest', async () => {
    const files = {
      'package.json': '{}',
      'src/cart.test.js': `import { describe, test } from 'vitest';
        describe('cart', () => { test('adds', () => {}); test('adds', () => { throw new Error('no'); }); });`,
      'src/broken.test.js': 'throw new Error("no");',
    };
    const project = new Project().write(files).linkRunners();
    const { stdout } = await project.exec(['node_modules/.bin/vitest', 'run', '--reporter=junit']);
    expect((await resultsOf(stdout, files)).sort()).toEqual([
      'errored src/broken.test.js',
      'failed src/cart.test.js::cart > adds #2',
      'passed src/cart.test.js::cart > adds',
    ]);
  });

  test('node:test', async () => {
    const files = {
      'test/cart.test.js': `const { describe, test } = require('node:test');
        describe('cart', () => { test('says "hi"', () => {}); test.todo('later', () => { throw new Error('no'); }); });`,
      'test/other.test.js': `const { describe, test } = require('node:test');
        describe('cart', () => { test('empties', () => { throw new Error('no'); }); });`,
      'test/broken.test.js': 'throw new Error("no");',
    };
    const { stdout } = await new Project()
      .write(files)
      .exec([process.execPath, '--test', '--test-reporter=junit']);
    expect((await resultsOf(stdout, files)).sort()).toEqual([
      'errored test/broken.test.js',
      'failed test/other.test.js::cart > empties',
      'passed test/cart.test.js::cart > says "hi"',
      'skipped test/cart.test.js::cart > later',
    ]);
  });

  test('Playwright, with the project only where a file has several', async () => {
    const spec = `const { test } = require('@playwright/test'); test.describe('cart', () => { test('adds', () => {}); });`;
    const files = {
      'playwright.config.js': `module.exports = { testDir: 'e2e', workers: 1,
        projects: [{ name: 'desktop' }, { name: 'phone', testMatch: 'both.spec.js' }] };`,
      'e2e/both.spec.js': spec,
      'e2e/one.spec.js': spec,
    };
    const project = new Project().write(files).linkRunners();
    const { stdout } = await project.exec(['node_modules/.bin/playwright', 'test', '--reporter=junit']);
    expect((await resultsOf(stdout, files)).sort()).toEqual([
      'passed e2e/both.spec.js::cart › adds [desktop]',
      'passed e2e/both.spec.js::cart › adds [phone]',
      'passed e2e/one.spec.js::cart › adds',
    ]);
  });
});

describe("jest-junit's layouts", () => {
  const files = {
    'src/cart.js': '',
    'src/cart.test.js': `describe('cart.js', () => { describe('total', () => { it('adds up', f); }); }); test('alone', f);`,
    'src/tax.test.js': `describe('cart.js', () => { it('is taxed', f); });`,
    'src/top.test.js': `test('has no group', f);`,
  };
  const report = (suite: string, cases: string) =>
    `<testsuites name="jest tests"><testsuite name="${suite}">${cases}</testsuite></testsuites>`;
  const byDefault = (name: string, more = '') => `<testcase classname="${name}" name="${name}" ${more}/>`;

  test.each([
    ['a file attribute', 'cart.js', byDefault('cart.js total adds up', 'file="src/cart.test.js"')],
    ['no file at all', 'cart.js', byDefault('cart.js total adds up')],
    [
      'a Windows path as the suite',
      'src\\cart.test.js',
      '<testcase classname="cart.js › total" name="adds up"/>',
    ],
  ])('with %s', async (_title, suite, cases) => {
    expect(await resultsOf(report(suite, cases), files)).toEqual([
      'passed src/cart.test.js::cart.js total adds up',
    ]);
  });

  test('with a test outside any group', async () => {
    expect(await resultsOf(report('undefined', byDefault(' has no group')), files)).toEqual([
      'passed src/top.test.js::has no group',
    ]);
  });

  test('with titles that two files could have', async () => {
    expect(await resultsOf(report('cart.js', byDefault('cart.js case 7')), files)).toEqual([
      'passed cart.js::cart.js case 7.cart.js case 7',
    ]);
  });

  test('with a file that did not load', async () => {
    const error = '<testcase classname="Test suite failed to run" name="src/tax.test.js"><error/></testcase>';
    expect(await resultsOf(report('src/tax.test.js', error + error), files)).toEqual([
      'errored src/tax.test.js',
    ]);
  });
});

describe('a path that several files end with', () => {
  const files = empty('a/tests/test_app.py', 'b/tests/test_app.py', 'b/tests/test_only.py');
  const shared = '<testcase classname="tests.test_app" name="test_x"/>';
  const report = (cases: string) => `<testsuite name="pytest">${cases}</testsuite>`;

  test('is left unmapped', async () => {
    expect(await resultsOf(report(shared), files)).toEqual(['passed pytest::tests.test_app.test_x']);
  });

  test("is settled by the report's folder", async () => {
    expect(await resultsOf(report(shared), files, ['a/out', 'a', ''])).toEqual([
      'passed a/tests/test_app.py::test_x',
    ]);
  });

  test("is settled first by the report's other files", async () => {
    const other = '<testcase classname="tests.test_only" name="test_y"/>';
    expect(await resultsOf(report(shared + other), files, ['a'])).toEqual([
      'passed b/tests/test_app.py::test_x',
      'passed b/tests/test_only.py::test_y',
    ]);
  });
});

test.each([
  ['classname="test" name="t" file="/ci/work/src/a.test.js"', 'src/a.test.js::s > t'],
  ['classname="test" name="t" file="D:\\a\\shop\\src\\a.test.js"', 'src/a.test.js::s > t'],
  ['classname="spec.a_spec" name="is valid" file="./spec/a_spec.rb"', 'spec/a_spec.rb::is valid'],
  ['classname="shop.CartTest" name="addsUp"', 's::shop.CartTest.addsUp'],
  ['classname="shop.test_deleted" name="test_x"', 's::shop.test_deleted.test_x'],
  ['name="bare"', 's::bare'],
])('<testcase %s> is %s', async (attributes, id) => {
  const files = empty('src/a.test.js', 'spec/a_spec.rb', 'shop.py');
  expect(await resultsOf(`<testsuite name="s"><testcase ${attributes}/></testsuite>`, files)).toEqual([
    `passed ${id}`,
  ]);
});

test.each([
  ['[1] shop.Cart@267bbe1a, 2', '[1] shop.Cart, 2'],
  ['total[[Ljava.lang.String;@1b2c3d]', 'total[[Ljava.lang.String;]'],
  ['[2] CartTest$$Lambda$12/0x0000000800c0a000@4f2b503c', '[2] CartTest$$Lambda'],
  ['[2] CartTest$$Lambda/0x00007f@4f2b503c', '[2] CartTest$$Lambda'],
  ['[3] ann@cafe.example', '[3] ann@cafe.example'],
])('the Java test %s is named %s in every run', async (name, lasting) => {
  const file = 'src/test/java/shop/CartTest.java';
  const report = `<testsuite name="s"><testcase classname="shop.CartTest" name="${name}"/></testsuite>`;
  expect(await resultsOf(report, empty(file))).toEqual([`passed ${file}::${lasting}`]);
});
