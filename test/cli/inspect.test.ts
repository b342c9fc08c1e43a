import { expect, test } from 'vitest';
import { Project } from '../support/project.ts';

const REPORT = `<testsuites><testsuite name="shop">
  <testcase classname="Cart" name="adds" time="1.25"><flakyFailure/></testcase>
  <testcase classname="Cart" name="two&#10;lines" time="0.5"><failure message="1 is not 2"/></testcase>
  <testcase classname="Cart" name="later"><skipped/></testcase>
  <error message="no database"/>
</testsuite></testsuites>`;

test('counts a report, outside any repository', async () => {
  const project = new Project().write({ 'junit.xml': REPORT });
  expect(await project.json('inspect', 'junit.xml')).toEqual({
    file: 'junit.xml',
    format: 'junit',
    tests: 3,
    passed: 1,
    failed: 1,
    errored: 0,
    skipped: 1,
    passed_after_retry: 1,
    suite_errors: 1,
    time_s: 1.75,
    incomplete: false,
    problem: null,
    failures: [
      { suite: 'shop', classname: 'Cart', name: 'two\nlines', outcome: 'failed', message: '1 is not 2' },
      { suite: 'shop', classname: '', name: '', outcome: 'errored', message: 'no database' },
    ],
  });
  expect(await project.thresher('inspect', 'junit.xml')).toEqual({
    status: 0,
    stderr: '',
    stdout: `failed  Cart.two\\nlines: 1 is not 2
errored shop: no database
3 tests in 1.8 s: 1 passed (1 after a retry), 1 failed, 0 errored, 1 skipped, 1 error outside any test
`,
  });
});

test('reads a cut-off report as far as it is whole, and says so', async () => {
  const project = new Project().write({ 'cut.xml': REPORT.slice(0, REPORT.indexOf('<failure')) });
  const { status, stdout, stderr } = await project.thresher('inspect', 'cut.xml', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ tests: 1, passed: 1, incomplete: true });
  expect([status, stderr]).toEqual([
    0,
    'thresher: cut.xml is cut off inside <testcase>. Only the cases before that are counted, and `record` refuses it.\n',
  ]);
});

test.each([
  ['log.txt', "is not XML. Give the file that the runner's JUnit reporter wrote, not its log."],
  ['gone.xml', 'does not exist. Check the path, and that the test run wrote its report.'],
  ['.', 'is a folder. Name a report in it.'],
])('refuses %s', async (file, clause) => {
  expect(await new Project().write({ 'log.txt': '3 passed' }).thresher('inspect', file)).toEqual({
    status: 2,
    stdout: '',
    stderr: `thresher: ${file} ${clause}\n`,
  });
});
