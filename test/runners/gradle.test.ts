import { beforeAll, expect, test } from 'vitest';
import { withEdit } from '../support/edits.ts';
import { classesChosen, JUNIT_4, JUNIT_5, source, testClass } from '../support/jvm.ts';
import { sharedRepository } from '../support/project.ts';
import { describeWithGradle, IS_THOROUGH } from '../support/toolchains.ts';

const build = (more: string) => `plugins { id 'java-library' }\nrepositories { mavenCentral() }\n${more}\n`;
const MATHS = 'libs/core/src/main/java/shop/Maths.java';

describeWithGradle('Gradle', (gradle) => {
  const FILES = {
    '.gitignore': 'build/\n.gradle/\n',
    '.thresher.toml': `[[runner]]\nname = "gradle"\ncommand = "'${gradle}' test"\n`,
    // The daemon then ends by itself, soon after these tests.
    'gradle.properties': 'org.gradle.daemon.idletimeout=30000\n',
    'settings.gradle': "include 'core', 'web'\nproject(':core').projectDir = file('libs/core')\n",
    'libs/core/build.gradle': build(`dependencies { testImplementation '${JUNIT_4}' }`),
    'web/build.gradle': build(`dependencies {
  implementation project(':core')
  testImplementation '${JUNIT_5}'
  testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.10.2'
}
test { useJUnitPlatform(); jvmArgs '-Dregion=north' }`),
    'libs/core/src/main/resources/hours.txt': '9',
    ...source(
      'libs/core',
      'Maths',
      'public class Maths {\n  public static int twice(int n) { return n * 2; }\n  public static int half(int n) { return n / 2; }\n}',
    ),
    ...testClass('libs/core', 'TwiceTest', 'Maths.twice(2) == 4', 4),
    ...testClass('libs/core', 'HalfTest', 'Maths.half(2) == 1', 4),
    ...testClass('web', 'PageTest', 'Maths.half(4) == 2 && "north".equals(System.getProperty("region"))'),
    ...testClass('web', 'HoursTest', `getClass().getResourceAsStream("/hours.txt").read() == '9'`),
  };
  const project = sharedRepository(FILES);
  beforeAll(async () => {
    const { counts, warnings } = await project().json('run', '--all');
    expect({ counts, warnings }).toEqual({ counts: { passed: 4, failed: 0, skipped: 0 }, warnings: [] });
  });

  test("a resource in another project's jar selects the test that read it", () =>
    withEdit(project(), FILES, { 'libs/core/src/main/resources/hours.txt': '8' }, async () => {
      const { command } = await project().json('select');
      expect(command).toMatch(/ --continue :web:test --rerun --tests 'shop.HoursTest\*'$/);
    }));

  test.runIf(IS_THOROUGH)('coverage needs no JaCoCo in the build', async () => {
    const { files } = await project().json('coverage');
    expect(files).toMatchObject([{ file: MATHS, covered_lines: 2, uncovered_lines: [3] }]);
  });

  test('a build file selects its project, and not those that it needs', () =>
    withEdit(project(), FILES, ['web/build.gradle', 'north', 'south'], async () => {
      expect(await classesChosen(project())).toEqual(['HoursTest', 'PageTest']);
    }));

  test('a build that cannot be configured runs whole, and the reason says why', () =>
    withEdit(project(), FILES, ['web/build.gradle', "project(':core')", "project(':gone')"], async () => {
      expect(await project().json('select')).toMatchObject({
        mode: 'full',
        reason: expect.stringContaining("':gone' could not be found"),
      });
    }));

  test('a run takes only the classes that entered a method, in every project', () =>
    withEdit(project(), FILES, [MATHS, 'n / 2', 'n / 3'], async () => {
      const { counts, failures, complete } = await project().json('run');
      expect({ counts, complete }).toEqual({ counts: { passed: 0, failed: 2, skipped: 0 }, complete: true });
      expect(failures.map(({ test }) => test)).toEqual([
        'libs/core/src/test/java/shop/HalfTest.java::holds',
        'web/src/test/java/shop/PageTest.java::holds',
      ]);
    }));
});
