// Each runner shows each verdict, the flaky one by a re-run.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { describeWithRunners } from '../runners/js-support.ts';
import { JUNIT_5, parentPom, pom, source, testClass } from '../support/jvm.ts';
import type { Files } from '../support/project.ts';
import {
  describeWithGo,
  describeWithGradle,
  describeWithMaven,
  describeWithPython,
  IS_THOROUGH,
} from '../support/toolchains.ts';
import { BROKEN_PRICE, luckyRepository, PYTHON_SHOP, verdictsOf } from './support.ts';

const TITLE = 'gives each verdict, and runs the unknown failures again';
const FIVE = [1, 2, 3, 4, 5];

async function expectEachVerdict(files: Files, edit: Files, needsRunners = false) {
  const { project, jinx } = await luckyRepository(files);
  if (needsRunners) project.linkRunners();
  expect(verdictsOf(await project.json('run', '--all'))).toEqual({ broken: 'unknown low' });
  await project.sh('git checkout -qb change');
  await project.commit(edit);
  jinx('flake', 'outage');

  const report = await project.json('run', '--all', '--rerun-unknown', '1');
  expect([verdictsOf(report), report.warnings]).toEqual([
    {
      price: expect.stringMatching(/^new_regression (?:high|medium)/),
      broken: 'pre_existing medium',
      flake: 'flaky high',
      outage: 'unknown low',
    },
    [],
  ]);
  expect(report.verdicts.find(({ verdict }) => verdict === 'unknown').reasons).toContain(
    'it failed again in 1 re-run',
  );
  expect(report.passed).toBe(false);
  expect((await project.json('triage')).verdicts).toEqual(report.verdicts);
  return project;
}

describeWithPython('pytest', () => {
  test(TITLE, async () => void (await expectEachVerdict(PYTHON_SHOP, BROKEN_PRICE)));
});

function jsShop(script: string, imports: string, isModule: boolean): [Files, Files] {
  const load = (names: string, from: string) =>
    isModule ? `import ${names} from '${from}';` : `const ${names} = require('${from}');`;
  const price = (value: number) => ({
    'src/price.js': isModule
      ? `export function price() { return ${value}; }`
      : `exports.price = () => ${value};`,
  });
  const file = (body: string) =>
    [load('assert', 'node:assert'), load('fs', 'node:fs'), imports && load('{ test }', imports), body].join(
      '\n',
    );
  const files = {
    'package.json': { type: isModule ? 'module' : 'commonjs', scripts: { test: script } },
    ...price(1),
    'test/price.test.js': file(
      `${load('{ price }', '../src/price.js')}\ntest('is one', () => assert.equal(price(), 1));`,
    ),
    'test/others.test.js': file(`test('broken', () => assert.equal('a', 'b'));
test('a flake (1+1)', () => {
  const jinx = process.env.LUCK + '/flake';
  if (fs.existsSync(jinx)) { fs.rmSync(jinx); assert.fail('bad luck'); }
});
test('outage', () => assert.ok(!fs.existsSync(process.env.LUCK + '/outage')));`),
    'test/fine.test.js': file(FIVE.map((n) => `test('fine ${n}', () => {});`).join('\n')),
  };
  return [files, price(2)];
}

describe('node:test', () => {
  test(TITLE, async () => void (await expectEachVerdict(...jsShop('node --test', 'node:test', true))));
});

describeWithRunners('Jest and Vitest', () => {
  test(`Jest ${TITLE}`, async () => void (await expectEachVerdict(...jsShop('jest', '', false), true)));
  test(`Vitest ${TITLE}`, async () =>
    void (await expectEachVerdict(...jsShop('vitest run', 'vitest', true), true)));

  test('a Jest report that names no file is run again', async () => {
    const { project } = await luckyRepository(jsShop('jest', '', false)[0]);
    const names = ['a flake (1+1)', 'broken', 'outage', 'is one', ...FIVE.map((n) => `fine ${n}`)];
    const cases = names.map(
      (name, at) =>
        `<testcase classname=" ${name}" name=" ${name}">${at < 2 ? '<failure>no</failure>' : ''}</testcase>`,
    );
    project.linkRunners().write({ 'junit.xml': `<testsuite name="undefined">${cases.join('')}</testsuite>` });
    const report = await project.json('record', 'junit.xml', '--rerun-unknown', '1');
    expect(verdictsOf(report)).toEqual({ flake: 'flaky high', broken: 'unknown low' });
  });
});

describeWithGo('Go', () => {
  const price = (value: number) => ({
    'price/price.go': `package price\n\nfunc Price() int { return ${value} }\n`,
  });
  const files = {
    'go.mod': 'module example.com/shop\n\ngo 1.21\n',
    ...price(1),
    'price/price_test.go':
      'package price\n\nimport "testing"\n\nfunc TestPrice(t *testing.T) { if Price() != 1 { t.Fatal("wrong") } }\n',
    'others/others_test.go': `package others

import ("os"; "testing")

func TestBroken(t *testing.T) { t.Fatal("always") }
func TestFlake(t *testing.T) {
  t.Run("a+b", func(t *testing.T) { if os.Remove(os.Getenv("LUCK") + "/flake") == nil { t.Fatal("bad luck") } })
}
func TestOutage(t *testing.T) { if _, err := os.Stat(os.Getenv("LUCK") + "/outage"); err == nil { t.Fatal("down") } }
${FIVE.map((n) => `func TestFine${n}(t *testing.T) {}`).join('\n')}
`,
  };
  test(TITLE, async () => void (await expectEachVerdict(files, price(2))));
});

const javaPrice = (value: number) =>
  source('app', 'Price', `public class Price { static int of() { return ${value}; } }`);
const jinxOf = (name: string) => `new java.io.File(System.getenv("LUCK"), "${name}")`;
const JAVA_SHOP = {
  ...javaPrice(1),
  ...testClass('app', 'PriceTest', 'Price.of() == 1'),
  ...testClass('app', 'BrokenTest', 'false'),
  ...testClass('app', 'OutageTest', `!${jinxOf('outage')}.exists()`),
  ...testClass('app', 'FineTest', 'true', 5, FIVE.map((n) => `@Test void fine${n}() {}`).join('\n')),
  'app/src/test/java/shop/FlakeTest.java': `package shop;

import org.junit.jupiter.api.*;

@DisplayName("Remote calls")
class FlakeTest {
  @Test @DisplayName("it answers (mostly) in #1 time")
  void answers() { Assertions.assertFalse(${jinxOf('flake')}.delete()); }
}
`,
};

describeWithMaven('Maven', () => {
  test(`${TITLE}, leaving the first reports`, async () => {
    const build = {
      '.gitignore': 'target/\n',
      'pom.xml': parentPom('app'),
      'app/pom.xml': pom('app', [JUNIT_5]),
    };
    const { root } = await expectEachVerdict({ ...JAVA_SHOP, ...build }, javaPrice(2));
    expect(readFileSync(join(root, 'app/target/surefire-reports/TEST-shop.FlakeTest.xml'), 'utf8')).toContain(
      '<failure',
    );
  });
});

if (IS_THOROUGH)
  describeWithGradle('Gradle', (gradle) => {
    test(`${TITLE}, leaving the first reports`, async () => {
      const build = {
        '.gitignore': 'build/\n.gradle/\n',
        '.thresher.toml': `[[runner]]\nname = "gradle"\ncommand = "'${gradle}' test"\n`,
        'gradle.properties': 'org.gradle.daemon.idletimeout=30000\n',
        'settings.gradle': "include 'app'\n",
        'app/build.gradle': `plugins { id 'java-library' }
repositories { mavenCentral() }
dependencies {
  testImplementation '${JUNIT_5}'
  testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.10.2'
}
test { useJUnitPlatform() }
`,
      };
      const { root } = await expectEachVerdict({ ...JAVA_SHOP, ...build }, javaPrice(2));
      expect(
        readFileSync(join(root, 'app/build/test-results/test/TEST-shop.FlakeTest.xml'), 'utf8'),
      ).toContain('<failure');
    });
  });
