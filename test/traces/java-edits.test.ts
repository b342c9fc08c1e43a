// What each kind of edit selects once a Maven build is traced, under JUnit 5 and 4, beside JaCoCo and an argLine.
import { beforeAll, expect, test } from 'vitest';
import { type Edit, withEdit } from '../support/edits.ts';
import {
  classesChosen,
  JUNIT_4,
  JUNIT_5,
  parentPom,
  pom,
  source,
  surefire,
  testClass,
} from '../support/jvm.ts';
import { sharedRepository } from '../support/project.ts';
import { describeWithMaven } from '../support/toolchains.ts';

const JACOCO = `<plugin><groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId><version>0.8.12</version><executions>
  <execution><goals><goal>prepare-agent</goal></goals></execution>
  <execution><id>report</id><phase>test</phase><goals><goal>report</goal></goals></execution>
</executions></plugin>`;
const path = (name: string) => `core/src/main/java/shop/${name}.java`;
const NESTED =
  '@org.junit.jupiter.api.Nested class Inner { @Test void holds() { assertTrue(Maths.half(2) == 1); } }';

const FILES = {
  '.gitignore': 'target/\n',
  'pom.xml': parentPom('core', 'web'),
  'core/pom.xml': pom(
    'core',
    [JUNIT_5],
    surefire('<argLine>@{argLine} -Dregion=north</argLine>', JACOCO),
  ).replace('</version></dependency>', '</version><scope>test</scope></dependency>'),
  'web/pom.xml': pom('web', ['core', JUNIT_4]),
  'core/src/main/resources/shop/hours.txt': '9',
  ...source(
    'core',
    'Maths',
    `import java.util.ArrayList;

public class Maths {
  public static int twice(long number) {
    return (int) number * 2;
  }

  public static int half(int number) {
    switch (new ArrayList<>(java.util.List.of(number > 0 ? "a" : "b")).get(0)) {
      case "a": return number / 2;
      default: return 0;
    }
  }
}`,
  ),
  ...source(
    'core',
    'Limits',
    'public interface Limits {\n  int SEATS = 4;\n  int ROWS = 2;\n  int HOURS = 8;\n}',
  ),
  ...source(
    'core',
    'Shift',
    'public class Shift {\n  static final long MINUTES = (long) Limits.HOURS * 60;\n}',
  ),
  'core/src/main/java/shop/plugins/Gift.java': 'package shop.plugins;\n\nclass Gift {}\n',
  ...source(
    'core',
    'Loader',
    `public class Loader {
  static int rate() { return 7; }
  static int price(String name) { return name.length(); }
  static int tip() { return 5; }
  static int table() { return 3; }
  static int hours() throws Exception { return Loader.class.getResourceAsStream("hours.txt").read(); }
}`,
  ),
  ...source(
    'core',
    'Rates',
    `public class Rates {
  private static Integer rate;

  public static synchronized int get() {
    if (rate == null) {
      rate = Loader.rate();
    }
    return rate;
  }
}`,
  ),
  ...source(
    'core',
    'Prices',
    `public class Prices {
  private static final java.util.Map<String, Integer> KNOWN = new java.util.HashMap<>();

  public static int of(String name) {
    return KNOWN.computeIfAbsent(name, Loader::price);
  }
}`,
  ),
  ...source(
    'core',
    'Tips',
    `public class Tips {
  private static final ThreadLocal<Integer> USUAL = ThreadLocal.withInitial(Loader::tip);

  public static int usual() {
    return USUAL.get();
  }
}`,
  ),
  ...source(
    'core',
    'Table',
    'public abstract class Table {\n  public static int size = Loader.table();\n  abstract int measure();\n}',
  ),
  ...source('core', 'Order', 'public class Order {\n  Line line;\n}'),
  ...source('core', 'Line', 'public class Line {\n  int count;\n}'),
  ...source('core', 'Item', 'public class Item {\n}'),
  ...source('core', 'Floor', 'public interface Floor {\n  int LEVEL = 1;\n}'),
  ...source('core', 'legacy', 'public class legacy {\n  static final int level = Floor.LEVEL + 0;\n}'),
  ...testClass('core', 'LegacyTest', 'legacy.level == 1'),
  ...source(
    'core',
    'Step',
    `public enum Step {
  UP {
    int from(int at) { return at + 1; }
  },
  DOWN {
    int from(int at) { return at - 1; }
  };

  abstract int from(int at);
}`,
  ),
  ...testClass('core', 'TwiceTest', 'Maths.twice(2) == 4 && "north".equals(System.getProperty("region"))'),
  ...testClass('core', 'HalfTest', 'true', 5, NESTED),
  ...testClass('core', 'SeatsTest', 'Limits.SEATS == 4'),
  ...testClass('core', 'ShiftTest', 'Shift.MINUTES == 480'),
  ...testClass(
    'web',
    'ScanTest',
    'getClass().getClassLoader().getResources("shop/plugins/").hasMoreElements()',
    4,
  ),
  ...testClass('core', 'HoursTest', "Loader.hours() == '9'"),
  ...testClass('core', 'UpTest', 'Step.UP.from(1) == 2'),
  ...testClass('core', 'DownTest', 'Step.DOWN.from(1) == 0'),
  ...testClass('core', 'ItemTest', 'String.valueOf(new Item()).contains("@")'),
  ...testClass(
    'core',
    'OrderTest',
    'Order.class.getDeclaredField("line").getType().getDeclaredField("count") != null',
  ),
  ...Object.assign(
    {},
    ...['One', 'Two'].flatMap((name) => [
      testClass('web', `Rate${name}Test`, 'Rates.get() == 7', 4),
      testClass('web', `Price${name}Test`, 'Prices.of("tea") == 3', 4),
      testClass('web', `Tip${name}Test`, 'Tips.usual() == 5', 4),
      testClass('web', `Table${name}Test`, 'Table.size == 3', 4),
    ]),
  ),
};
const both = (name: string) => [`${name}OneTest`, `${name}TwoTest`];

const EDITS: Record<string, [Edit, string[]]> = {
  'a method': [[path('Maths'), '* 2', '* 3'], ['TwiceTest']],
  'a method that only a nested class runs': [[path('Maths'), '/ 2', '/ 3'], ['HalfTest']],
  'an import': [[path('Maths'), 'import java.util.ArrayList', 'import other.ArrayList'], ['HalfTest']],
  'an overload that takes the calls of another': [
    [path('Maths'), 'Maths {', 'Maths {\n  public static int twice(int number) { return 0; }'],
    ['TwiceTest'],
  ],
  'a constant that the compiler copies': [[path('Limits'), 'SEATS = 4', 'SEATS = 5'], ['SeatsTest']],
  'a constant that is copied by way of another': [[path('Limits'), 'HOURS = 8', 'HOURS = 9'], ['ShiftTest']],
  'a constant that no test uses': [[path('Limits'), 'ROWS = 2', 'ROWS = 3'], []],
  'what a lazy field was filled with': [[path('Loader'), '7', '8'], both('Rate')],
  'what computeIfAbsent ran': [[path('Loader'), 'length()', 'hashCode()'], both('Price')],
  "what another class's method gave a lazy field": [[path('Loader'), '5', '6'], both('Tip')],
  'what a static field was set with': [[path('Loader'), '3', '4'], both('Table')],
  "one enum constant's method": [[path('Step'), 'at - 1', 'at - 2'], ['DownTest']],
  "an enum constant's new helper": [
    [
      path('Step'),
      'int from(int at) { return at - 1; }',
      'int from(int at) { return less(at); }\n int less(int at) { return 0; }',
    ],
    ['DownTest'],
  ],
  "an enum constant's new override": [
    [path('Step'), 'DOWN {', 'DOWN {\n public String toString() { return ""; }'],
    ['DownTest', 'UpTest'],
  ],
  'a new namesake of an abstract method': [
    [path('Order'), 'line;', 'line;\n void measure() {}'],
    ['OrderTest'],
  ],
  'a new override': [[path('Item'), '{', '{ public String toString() { return ""; }'], ['ItemTest']],
  'a field that only reflection reaches': [[path('Line'), 'count', 'amount'], ['OrderTest']],
  'a new test in a nested class': [
    ['core/src/test/java/shop/HalfTest.java', 'Inner {', 'Inner { @Test void more() {}'],
    ['HalfTest'],
  ],
  'a resource': [{ 'core/src/main/resources/shop/hours.txt': '8' }, ['HoursTest']],
  'a new class': [source('core', 'Basket', 'class Basket {}'), []],
  'a new class in a package that a test scans': [
    { 'core/src/main/java/shop/plugins/Wrap.java': 'package shop.plugins;\n\nclass Wrap {}\n' },
    ['ScanTest'],
  ],
  "a module's POM": [
    ['web/pom.xml', '4.13.2', '4.13.1'],
    [...both('Price'), ...both('Rate'), 'ScanTest', ...both('Table'), ...both('Tip')],
  ],
};

describeWithMaven('edits to a traced Maven build', () => {
  const project = sharedRepository(FILES);
  beforeAll(async () => {
    const { counts, warnings } = await project().json('run', '--all');
    expect({ counts, warnings }).toEqual({ counts: { passed: 20, failed: 0, skipped: 0 }, warnings: [] });
  });

  test('JaCoCo has measured the classes as they are on disk', async () => {
    expect(await project().sh('cat core/target/site/jacoco/jacoco.csv')).toMatch(/shop,Item,0,3,/);
  });

  test.each(Object.entries(EDITS))('%s', (_, [edit, expected]) =>
    withEdit(project(), FILES, edit, async () => expect(await classesChosen(project())).toEqual(expected)),
  );

  test.each<Edit>([
    [path('legacy'), '+ 0', '+ 1'],
    [path('Floor'), '= 1', '= 2'],
  ])('a class with no capital, which no mention shows, loses no user to an edit of %s', (...edit) =>
    withEdit(project(), FILES, edit, async () =>
      expect(await classesChosen(project())).toContain('LegacyTest'),
    ),
  );

  test('the printed command runs nested classes', () =>
    withEdit(project(), FILES, [path('Maths'), '/ 2', '/ 3'], async () => {
      const { status, stdout } = await project().exec(['sh', '-c', (await project().json('select')).command]);
      expect({ status, stdout }).toEqual({
        status: 1,
        stdout: expect.stringContaining('Tests run: 2, Failures: 1'),
      });
    }));

  test('a run leaves out the skipped classes, and a failure does not stop the next module', () =>
    withEdit(
      project(),
      FILES,
      { [path('Loader')]: FILES[path('Loader')].replace('7', '8').replace('read()', 'available()') },
      async () => {
        const { counts, failures, complete } = await project().json('run');
        expect({ counts, complete }).toEqual({
          counts: { passed: 0, failed: 3, skipped: 0 },
          complete: true,
        });
        expect(failures.map(({ test }) => test).sort()).toEqual([
          'core/src/test/java/shop/HoursTest.java::holds',
          'web/src/test/java/shop/RateOneTest.java::holds',
          'web/src/test/java/shop/RateTwoTest.java::holds',
        ]);
      },
    ));
});
