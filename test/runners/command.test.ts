import { expect, test } from 'vitest';
import { JUNIT_4, parentPom, pom, source, testClass } from '../support/jvm.ts';
import { repository } from '../support/project.ts';
import { CART, source as script, selected, shop, USERS } from '../support/shop.ts';
import { describeWithGo } from '../support/toolchains.ts';

const REPORT =
  '<testsuite name="cart"><testcase name="adds" file="spec/cart_spec.rb"/><testcase name="pays" file="spec/cart_spec.rb"><failure message="too low"/></testcase></testsuite>';
const configured = (table: string) =>
  repository({
    '.thresher.toml': `[[runner]]\nname = "command"\n${table}\n`,
    'spec/cart_spec.rb': '',
    'sample.xml': REPORT,
  });

test('a command from the config runs whole, and its reports are stored', async () => {
  const project = await configured(
    'command = "mkdir -p out && cp sample.xml out/a.xml && false"\nreports = "out/*.xml"',
  );
  const { selection, counts, failures, passed } = await project.write({ 'cart.rb': '' }).json('run');
  expect({ mode: selection.mode, counts, failures, passed }).toEqual({
    mode: 'full',
    counts: { passed: 1, failed: 1, skipped: 0 },
    failures: [{ test: 'spec/cart_spec.rb::pays', message: 'too low' }],
    passed: false,
  });
  expect((await project.thresher('history', 'pays')).stdout).toContain('too low');
});

test('a report that was there before is not taken for this run', async () => {
  const project = await configured('command = "true"\nreports = "sample.xml"');
  expect(await project.json('run')).toMatchObject({
    passed: false,
    warnings: [expect.stringContaining('wrote no report to sample.xml')],
  });
});

test('without reports, the exit status is the result', async () => {
  const project = await configured('command = "exit 3"');
  expect((await project.json('run')).failures).toEqual([
    { test: '.::exit 3', message: '`exit 3` exited with 3' },
  ]);
});

test('a table without a command is refused', async () => {
  const { status, stderr } = await (await configured('')).thresher('run');
  expect({ status, stderr }).toEqual({
    status: 2,
    stderr: expect.stringContaining('runner[1] needs a command'),
  });
});

test('source in an unknown language selects tests, even from a project that has none', async () => {
  const project = await shop({ 'native/package.json': {}, 'native/lib.lua': '' });
  expect(await selected(project.write({ 'native/lib.lua': 'return 1' }))).toEqual([CART, USERS]);
});

describeWithGo('a repository in several languages', () => {
  test('each edit selects the tests of its own language', async () => {
    const project = await shop({
      'go.mod': 'module shop\n\ngo 1.21\n',
      'api/api.go': 'package api\n',
      'api/api_test.go': 'package api\n\nimport "testing"\n\nfunc TestIt(*testing.T) {}\n',
      'pom.xml': parentPom('core'),
      'core/pom.xml': pom('core', [JUNIT_4]),
      ...source('core', 'Cart', 'class Cart {}'),
      ...testClass('core', 'CartTest', 'new Cart() != null', 4),
    });
    for (const [files, expected] of [
      [{ 'api/api.go': 'package api\n\nconst A = 1\n' }, 'api/api_test.go'],
      [source('core', 'Cart', 'class Cart { int size; }'), 'core/src/test/java/shop/CartTest.java'],
      [{ 'src/cart.js': script('cart', 2) }, CART],
    ] as const) {
      expect(await selected(project.write(files))).toEqual([expected]);
      await project.sh('git checkout -q .');
    }
  });
});
