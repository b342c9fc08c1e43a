// The real runners follow the order, and stop at the first failure.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { describeWithRunners } from '../runners/js-support.ts';
import { JUNIT_5, parentPom, pom, testClass } from '../support/jvm.ts';
import { type Files, Project, repository } from '../support/project.ts';
import { describeWithGo, describeWithMaven, describeWithPython } from '../support/toolchains.ts';

const NAMES = ['alpha', 'beta', 'zeta'];

/** Each test adds its name to `$LOG`. All are new. The last by name fails, and is the quickest. */
async function expectOrder(
  base: Files,
  testFile: (name: string) => Files,
  { follows = true, args = [] as string[] } = {},
) {
  const project = (await repository(base)).linkRunners();
  const log = join(new Project().root, 'log');
  project.env.LOG = log;
  project.write(Object.assign({}, ...NAMES.map(testFile)));
  const { tests } = await project.json('select');
  const fileOf = (name: string) => tests.find(({ file }) => file.toLowerCase().includes(name)).file;
  const cases = NAMES.toReversed().map(
    (name, at) =>
      `<testcase classname="${fileOf(name).replace('.py', '').replace('/', '.')}" name="t" file="${fileOf(name)}" time="${at + 1}"/>`,
  );
  const report = new Project().write({ 'junit.xml': `<testsuite>${cases.join('')}</testsuite>` });
  await project.json('record', join(report.root, 'junit.xml'));
  const run = async (...flags: string[]) => {
    rmSync(log, { force: true });
    const done = await project.json('run', '--no-trace', ...flags, '--', ...args);
    return { ...done, ran: readFileSync(log, 'utf8').trim().split(/\s+/) };
  };

  if (follows)
    expect(await run()).toMatchObject({ ran: ['zeta', 'beta', 'alpha'], counts: { passed: 2, failed: 1 } });
  expect(await run('--fail-fast')).toMatchObject({
    ran: ['zeta'],
    passed: false,
    complete: false,
    counts: { passed: 0, failed: 1 },
    warnings: ['--fail-fast stopped the run before every selected test had run.'],
  });
}

describeWithPython('pytest', () => {
  test('follows the order', () =>
    expectOrder(
      { 'pytest.ini': '[pytest]\n', 'tests/test_old.py': 'def test_it():\n    pass\n' },
      (name) => ({
        [`tests/test_${name}.py`]: `import os\n\n\ndef test_it():\n    with open(os.environ["LOG"], "a") as log:\n        print("${name}", file=log)\n    assert "${name}" != "zeta"\n`,
      }),
    ));
});

const jsTest = (header: string) => (name: string) => ({
  [`test/${name}.test.js`]: `${header}\ntest('it', () => { fs.appendFileSync(process.env.LOG, '${name} '); if ('${name}' === 'zeta') throw new Error('no'); });`,
});
const jsBase = (script: string, type: string) => ({ 'package.json': { type, scripts: { test: script } } });

describeWithRunners('JavaScript', () => {
  test('Jest follows the order', () =>
    expectOrder(jsBase('jest -i', 'commonjs'), jsTest("const fs = require('fs');")));
  test('Vitest follows the order', () =>
    expectOrder(
      jsBase('vitest run --no-file-parallelism', 'module'),
      jsTest("import fs from 'node:fs'; import { test } from 'vitest';"),
    ));
  test('Playwright fails fast', () =>
    expectOrder(
      jsBase('playwright test', 'module'),
      jsTest("import fs from 'node:fs'; import { test } from '@playwright/test';"),
      { follows: false },
    ));
});

describe('node:test', () => {
  test('fails fast', () =>
    expectOrder(
      jsBase('node --test', 'module'),
      jsTest("import fs from 'node:fs'; import { test } from 'node:test';"),
      { follows: false },
    ));
});

describeWithGo('Go', () => {
  const goTest = (name: string) => ({
    [`${name}/${name}_test.go`]: `package ${name}

import ("os"; "testing")

func TestIt(t *testing.T) {
  log, _ := os.OpenFile(os.Getenv("LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
  log.WriteString("${name} ")
  ${name === 'zeta' ? 't.Fail()' : ''}
}
`,
  });
  const base = {
    'go.mod': 'module example.com/shop\n\ngo 1.21\n',
    'old/old_test.go': 'package old\n\nimport "testing"\n\nfunc TestOld(t *testing.T) {}\n',
  };
  test('follows the order', () => expectOrder(base, goTest, { args: ['-p=1'] }));
});

describeWithMaven('Maven', () => {
  const javaTest = (name: string) =>
    testClass(
      'app',
      `${name[0].toUpperCase()}${name.slice(1)}Test`,
      `note() && ${name !== 'zeta'}`,
      5,
      `static boolean note() { try (java.io.Writer log = new java.io.FileWriter(System.getenv("LOG"), true)) { log.write("${name} "); return true; } catch (Exception error) { return false; } }`,
    );
  const base = {
    '.gitignore': 'target/\n',
    'pom.xml': parentPom('app'),
    'app/pom.xml': pom('app', [JUNIT_5]),
  };
  test('fails fast', () => expectOrder(base, javaTest, { follows: false }));
});
