import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../src/config/parse.ts';
import { CART, selected, shop, source, USERS } from '../support/shop.ts';

const brokenCart = { 'src/cart.js': source('cart', 2) };

describe('rules', () => {
  test.each([
    ['a glob', 'always_run = ["test/users.*"]'],
    ['a folder typed on Windows', "always_run = ['test\\users.test.js']"],
    ['a folder behind a wildcard', 'always_run = ["**/test"]'],
    ['a test ID', 'always_run = "test/users.test.js::users is one"'],
    ['a BOM and CRLF', '\uFEFF# Smoke tests\r\n\r\nalways_run = ["test/users.test.js"]\r\n'],
  ])('always_run with %s', async (_, config) => {
    const project = await shop({ '.thresher.toml': config });
    expect(await selected(project.write(brokenCart))).toEqual([CART, USERS]);
  });

  test('.siftwise.toml is read where there is no other', async () => {
    const project = await shop({ '.siftwise.toml': 'always_run = ["test/users.*"]' });
    expect(await selected(project.write(brokenCart))).toEqual([CART, USERS]);
  });

  test('[[depends]] adds a dependency that no import shows', async () => {
    const project = await shop({
      '.thresher.toml': '[[depends]]\ntests = ["test/users.*"]\non = ["docs/**"]',
    });
    expect((await project.write({ 'docs/api.md': '# API' }).json('select')).tests).toMatchObject([
      {
        file: USERS,
        evidence: 'rule',
        reason: 'depends by a [[depends]] rule on docs/api.md, which was added',
      },
    ]);
  });

  test('generated quiets a file only once it is on the base', async () => {
    const config = { '.thresher.toml': 'generated = ["native/**"]' };
    const project = (await shop()).write({ ...config, 'native/fast.c': 'int one;' });
    expect(await selected(project)).toEqual([CART, USERS]);
    await project.commit();
    expect(await selected(project.write({ 'native/fast.c': 'int two;' }))).toEqual([]);
  });

  test('generated never hides a file that a test imports', async () => {
    const project = await shop({ '.thresher.toml': 'generated = ["src/**"]' });
    expect(await selected(project.write(brokenCart))).toEqual([CART]);
  });

  test('a change cannot drop a rule that would select for it', async () => {
    const project = await shop({ '.thresher.toml': 'always_run = ["test/users.*"]' });
    expect(await selected(project.write({ ...brokenCart, '.thresher.toml': null }))).toEqual([CART, USERS]);
  });

  test('a change cannot turn off its own tests', async () => {
    const project = await shop();
    project.write({ ...brokenCart, '.thresher.toml': '[[runner]]\nname = "node"\nenabled = false' });
    expect((await project.json('run')).counts.failed).toBe(1);
  });
});

test("a test's name keeps its backslashes, and its path does not", () => {
  expect(parseConfig('', String.raw`known_flaky = 'tests\a.py::test[a\n]'`, ['pytest']).knownFlaky).toEqual([
    String.raw`tests/a.py::test[a\n]`,
  ]);
});

test.each([
  [String.raw`always_run = ["tests\test_a.py"]`, 'always_run has a backslash that TOML reads as an escape'],
  ['[[runner]]\nname = "pytest"\ndir = "src\\backend"', 'runner[1].dir has a backslash'],
  ['[[runner]]\nname = "pytest"\ncommand = "cd api && pytest"', 'runner[1] needs a single command'],
  ['[[runner]]\nname = "pytest"\ncommand = "pytest | tee log"', 'runner[1] needs a single command'],
])('the config %j would be misread, and is refused', (config, message) => {
  expect(() => parseConfig('', config, ['pytest'])).toThrow(message);
});

test.each([
  ['always_runs = []', /has the unknown key "always_runs". The keys are always_run, /],
  ['generated = 3', /generated must be a glob or a list of globs/],
  ['[[depends]]\ntests = ["a"]', /depends\[1\].on is missing/],
  ['[depends]\ntests = ["a"]', /must be written \[\[depends\]\]/],
  ['[[runner]]\nname = "mocha"', /runner\[1\].name must be one of pytest, /],
  ['[[runner]]\nname = "jest"\ndir = "../x"', /must be a folder inside the repository/],
  ['\nalways_run = [', /line 2, is not valid TOML/],
  [Buffer.from('\uFEFFalways_run = []', 'utf16le'), /not saved as UTF-8/],
])('the config %j is refused with one message, and nothing is stored', async (config, message) => {
  const project = (await shop()).write({ '.thresher.toml': config });
  const { status, stderr } = await project.thresher('run');
  expect([status, stderr.trim().split('\n')]).toEqual([2, [expect.stringMatching(message)]]);
  expect(stderr).toContain('.thresher.toml');
  expect((await project.json('history')).runs).toEqual([]);
});
