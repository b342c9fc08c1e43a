import { expect, test } from 'vitest';
import { parsePom } from '../../src/languages/java/pom.ts';
import { carryingOn } from '../../src/runners/maven/run.ts';
import { classFilterOf, surefireOf } from '../../src/runners/maven/surefire.ts';
import { type Edit, withEdit } from '../support/edits.ts';
import { classesChosen, JUNIT_4, parentPom, pom, source, surefire, testClass } from '../support/jvm.ts';
import { type Files, repository, sharedRepository } from '../support/project.ts';
import { describeWithMaven } from '../support/toolchains.ts';

const FILES = {
  '.gitignore': 'target/\n',
  'pom.xml': parentPom('core', 'web', 'rules', 'app'),
  'core/pom.xml': pom('core', [JUNIT_4], surefire('<excludes><exclude>**/Slow*</exclude></excludes>')),
  'web/pom.xml': pom('web', ['core', JUNIT_4]),
  'rules/pom.xml': pom('rules', ['core']),
  'app/pom.xml': pom('app', ['rules', JUNIT_4]),
  'core/src/main/java/shop/tax/Tax.java':
    'package shop.tax;\n\npublic class Tax { public static int rate() { return 1; } }\n',
  'core/src/main/resources/META-INF/services/shop.Codec': '# the only one\r\nshop.Quoting\r\n',
  'core/src/main/antlr4/Query.g4': 'grammar Query;',
  'rules/src/main/kotlin/Rules.kt': 'package rules\n\nfun isOpen() = true\n',
  ...source('core', 'Cart', 'public class Cart {}\n\nclass Basket { static int size() { return 1; } }'),
  ...source('core', 'Codec', 'public interface Codec {}'),
  ...source('core', 'Quoting', 'public class Quoting implements Codec {}'),
  ...source('core', 'Plugin', 'public class Plugin {}'),
  ...testClass('core', 'BasketTest', 'Basket.size() == 1', 4),
  ...testClass('core', 'SlowTest', 'Basket.size() == 1', 4),
  ...testClass('core', 'CodecTest', 'java.util.ServiceLoader.load(Codec.class) != null', 4),
  ...testClass('web', 'QualifiedTest', 'shop.tax.Tax.rate() == 1', 4),
  ...testClass('web', 'NamedTest', 'Class.forName("shop.Plugin") != null', 4),
  'web/src/test/java/web/StaticTest.java':
    'package web;\n\nimport static shop.tax.Tax.*;\n\npublic class StaticTest { @org.junit.Test public void holds() { rate(); } }\n',
  'web/src/test/java/web/StarTest.java':
    'package web;\n\nimport shop.tax.*;\n\npublic class StarTest { @org.junit.Test public void holds() { Tax.rate(); } }\n',
  ...testClass('app', 'AppTest', 'true', 4),
};
const main = (name: string) => `core/src/main/java/shop/${name}.java`;
const EVERY = ['AppTest', 'BasketTest', 'CodecTest', 'NamedTest', 'QualifiedTest', 'StarTest', 'StaticTest'];
// Kotlin in `rules` may call anything in `core`, and AppTest may call that Kotlin.
const TAX = ['AppTest', 'QualifiedTest', 'StarTest', 'StaticTest'];

const withCommand = (options: string) => ({
  '.thresher.toml': `[[runner]]\nname = "maven"\ncommand = "mvn -B test ${options}"\n`,
});

describeWithMaven('Maven', () => {
  const project = sharedRepository(FILES);

  test.each<[string, Edit, string[]]>([
    ['a class, however it is imported', [main('tax/Tax'), '1', '2'], TAX],
    ['a deleted class', { [main('tax/Tax')]: null }, TAX],
    [
      "a file's second class, for no test that the POM excludes",
      [main('Cart'), '1', '2'],
      ['AppTest', 'BasketTest'],
    ],
    ['a class that a string names', [main('Plugin'), '{}', '{ int a; }'], ['AppTest', 'NamedTest']],
    ["a service's provider", [main('Quoting'), '{}', '{ int a; }'], ['AppTest', 'CodecTest']],
    ['Kotlin', ['rules/src/main/kotlin/Rules.kt', 'true', 'false'], ['AppTest']],
    ['a grammar', { 'core/src/main/antlr4/Query.g4': 'grammar Other;' }, EVERY],
    [
      'a POM that others need',
      ['rules/pom.xml', '</dependencies>', '</dependencies><properties/>'],
      ['AppTest'],
    ],
    [
      "a POM's description and line endings",
      { 'pom.xml': `\uFEFF${FILES['pom.xml'].replace('A shop', 'B').replaceAll('\n', '\r\n')}` },
      [],
    ],
    ["Maven's own settings", { '.mvn/jvm.config': '-Xmx1g' }, EVERY],
  ])('without traces, an edit to %s', (_, edit, expected) =>
    withEdit(project(), FILES, edit, async () => expect(await classesChosen(project())).toEqual(expected)),
  );

  test('a module is built even if none of its tests runs', () =>
    withEdit(project(), FILES, source('web', 'Page', 'class Page {}'), async () => {
      expect((await project().json('select')).command).toBe('mvn -B test -pl web -am -DskipTests');
    }));

  test.each(["-pl '!app,!rules/'", '--projects=-:app -pl=!shop:rules'])(
    'the modules that %s leaves out are neither selected nor built',
    async (options) => {
      const other = await repository({ ...FILES, ...withCommand(options) });
      other.write({ [main('Plugin')]: 'package shop;\n\npublic class Plugin { int a; }\n' });
      expect((await other.json('select')).command).toMatch(
        /^mvn -B test -pl core,web -am -Dtest=shop.NamedTest /,
      );
      other.write({ 'app/pom.xml': pom('app', [JUNIT_4]) });
      expect(await classesChosen(other)).toEqual(EVERY.filter((name) => name !== 'AppTest'));
    },
  );

  test('modules that are left out after -- make the suite run whole', () =>
    withEdit(project(), FILES, [main('Cart'), '1', '2'], async () => {
      const { selection, counts } = await project().json(
        'run',
        '--no-trace',
        '--',
        '-pl',
        '!app,!rules,!web',
      );
      expect(selection).toMatchObject({ mode: 'full', reason: expect.stringContaining('-pl changes') });
      expect(counts).toMatchObject({ passed: 1, failed: 1 });
    }));

  test('they stay left out where some files are run by name', async () => {
    const args = ['--runs', '2', '--file', 'core/**/BasketTest.java', '--', '-pl', '!app,!rules,!web'];
    expect(await project().thresher('flaky', 'detect', ...args)).toMatchObject({ status: 0 });
  });

  test('a POM that has changed since it was last read is read again', async () => {
    const other = (await repository(FILES)).write({ [main('Cart')]: 'package shop;\n\nclass Basket {}\n' });
    expect(await classesChosen(other)).not.toContain('SlowTest');
    other.write({ 'core/pom.xml': pom('core', [JUNIT_4]) });
    expect(await classesChosen(other)).toContain('SlowTest');
  });

  test('classes are not named where that would override a filter which is not known', async () => {
    const other = await repository({
      ...FILES,
      'web/pom.xml': pom('web', ['core'], surefire('<excludes><exclude>${slow}</exclude></excludes>')),
    });
    other.write(testClass('web', 'NamedTest', 'true', 4));
    expect((await other.json('select')).command).toBe('mvn -B test -pl web -am');
  });

  test('a module is found by a name that holds a property, and by one that another group has too', async () => {
    const named = (id: string, needs: string[] = []) =>
      pom(id, needs, '<properties><flavour>plain</flavour></properties>');
    const other = await repository({
      'pom.xml': parentPom('one', 'two', 'web'),
      'one/pom.xml': named('core-${flavour}'),
      'two/pom.xml': named('core-${flavour}').replace('</parent>', '</parent><groupId>other</groupId>'),
      'web/pom.xml': named('web', ['core-${flavour}', JUNIT_4]),
      ...testClass('web', 'PageTest', 'true', 4),
    });
    other.write({ 'one/pom.xml': named('core-${flavour}', [JUNIT_4]) });
    expect((await other.json('select')).tests).toMatchObject([
      { file: 'web/src/test/java/shop/PageTest.java' },
    ]);
  });

  test.each<[string, Files, RegExp]>([
    [
      'a POM is cut off',
      { 'web/pom.xml': '<project><dependencies>' },
      /web\/pom.xml cannot be understood: <dependencies> is never closed/,
    ],
    [
      'a module is missing',
      { 'pom.xml': parentPom('core', 'gone') },
      /has the module gone, which is not in the repository/,
    ],
    [
      'Maven is missing',
      { '.thresher.toml': '[[runner]]\nname = "maven"\ncommand = "no-mvn test"\n' },
      /`no-mvn` was not found/,
    ],
    [
      'the command picks a module',
      withCommand('-pl web'),
      /-pl web, which does more than leave a module out/,
    ],
    ['it leaves out one that is needed', withCommand('-pl !rules'), /leaves out rules, on which app depends/],
    ['it leaves out one that is unknown', withCommand('-pl !:gone'), /does not name exactly one module/],
  ])('where %s, everything is selected and the reason says why', async (_, files, why) => {
    const other = (await repository({ ...FILES, ...files })).write({ 'README.md': 'a' });
    expect(await other.json('select')).toMatchObject({ mode: 'full', reason: expect.stringMatching(why) });
  });

  test('a JVM that a test ends fails the run, and leaves no trace', async () => {
    const other = await repository({
      '.gitignore': 'target/\n',
      'pom.xml': parentPom('core'),
      'core/pom.xml': pom('core', [JUNIT_4]),
      ...testClass(
        'core',
        'ExitTest',
        'leave()',
        4,
        'static boolean leave() { System.exit(0); return true; }',
      ),
    });
    expect(await other.json('run', '--all')).toMatchObject({ passed: false, complete: false });
    expect(await classesChosen(other)).toBe('full');
  });

  test("Surefire's report gets the IDs that a run gives", async () => {
    const report =
      '<testsuite name="shop.BasketTest"><testcase classname="shop.BasketTest$Empty" name="holds()"><failure/></testcase></testsuite>';
    const other = await repository({ ...FILES, 'junit.xml': report });
    await other.thresher('record', 'junit.xml');
    const { tests } = await other.write({ 'README.md': 'a' }).json('select');
    expect(tests).toMatchObject([
      { reason: expect.stringContaining('core/src/test/java/shop/BasketTest.java::Empty.holds)') },
    ]);
  });
});

test('failures are ignored only where nothing is published', () => {
  expect(carryingOn(['mvn', '-Pinstall', 'verify'])).toBe('-Dmaven.test.failure.ignore=true');
  expect(carryingOn(['mvn', 'clean', 'deploy'])).toBe('--fail-at-end');
});

test("a class can be named unless some profile's filter may leave it out", () => {
  const excluding = (pattern) =>
    `<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><configuration><excludes><exclude>${pattern}</exclude></excludes></configuration></plugin></plugins></build>`;
  const judged = (pattern) => {
    const profile = `<profiles><profile>${excluding(pattern)}</profile></profiles>`;
    const project = parsePom(`<project>${excluding('**/Long*.java')}${profile}</project>`);
    const { runs, surelyRuns } = classFilterOf(surefireOf([project], String));
    return ['a/CartTest', 'a/LongTest', 'a/SlowTest'].map((path) => [runs(path), surelyRuns(path)].join());
  };
  expect(judged('**/Slow*')).toEqual(['true,true', 'true,false', 'true,false']);
  expect(judged('%regex[.*Slow.*]')).toEqual(['true,false', 'true,false', 'true,false']);
});
