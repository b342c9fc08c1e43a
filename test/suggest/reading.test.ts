import { describe, expect, test } from 'vitest';
import { parseDiff } from '../../src/reports/diff.ts';
import { parseTestList } from '../../src/reports/test-list.ts';
import { testsNamedAfter } from '../../src/selection/listed/by-test-names.ts';
import { Project, repository } from '../support/project.ts';

const read = (text: string) =>
  parseDiff(text, 'pr.diff')
    .map(({ status, path }) => `${status} ${path}`)
    .sort();
const EDIT = 'diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n x\n-y\n+z\n';

describe('a diff', () => {
  test('gives every file, however git was asked to write it and however it was saved', async () => {
    const body = 'one\ntwo\nthree\nfour\n';
    const project = await repository({
      'a/é "x".py': body,
      'old name.py': 'moved\n'.repeat(9),
      'gone.py': 'gone\n',
      'run.sh': '',
      'logo.png': '\0a',
      'tricky.sql': '-- a\n',
    });
    project.write({
      'a/é "x".py': `${body}five\n`,
      'empty.py': '',
      'gone.py': null,
      'logo.png': '\0b',
      'tricky.sql': '++ b\n',
    });
    await project.sh('git mv "old name.py" "new name.py" && chmod +x run.sh');
    await project.commit();
    const expected = [
      'added empty.py',
      'added new name.py',
      'deleted gone.py',
      'deleted old name.py',
      'edited a/é "x".py',
      'edited logo.png',
      'edited run.sh',
      'edited tricky.sql',
    ];
    for (const command of [
      'diff HEAD^',
      'diff --color=always HEAD^',
      'diff --binary -U0 HEAD^',
      'diff --no-renames HEAD^',
      '-c diff.mnemonicPrefix=true diff --cached HEAD^',
      'diff --no-prefix HEAD^',
      'diff --src-prefix=old/ --dst-prefix=new/ HEAD^',
      'show',
      'format-patch -1 --stdout',
      '-c core.quotepath=off diff HEAD^',
    ]) {
      const text = await project.sh(`git ${command}`);
      expect(read(text), command).toEqual(expected);
      expect(read(text.replaceAll('\n', '\r\n')), command).toEqual(expected);
    }
  });

  test('of two folders gives paths inside them', async () => {
    const project = new Project().write({
      'old/src/a.py': '1\n',
      'new/src/a.py': '2\n',
      'old/x.bin': '\0a',
      'new/x.bin': '\0b',
      'old/gone.py': '1\n',
      'new/fresh.py': '1\n',
    });
    const diff = async (flags: string) => (await project.exec(['diff', flags, 'old', 'new'])).stdout;
    expect(read(await diff('-ruN'))).toEqual([
      'added fresh.py',
      'deleted gone.py',
      'edited src/a.py',
      'edited x.bin',
    ]);
    expect(await diff('-ru').then(read).catch(String)).toContain('has "Only in new: fresh.py"');
  });

  test('of several commits ends as the last of them left each file', async () => {
    const project = await repository({ 'a.py': '1\n' });
    await (await project.commit({ 'a.py': '2\n', 'b.py': 'b\n' })).commit({ 'a.py': null, 'b.py': 'c\n' });
    await project.sh('git commit -q --amend -m Tidy -m "Only in CI: drop it"');
    expect(read(await project.sh('git format-patch -2 --stdout'))).toEqual(['added b.py', 'deleted a.py']);
  });

  test('may come from diff -u, and points at its first changed line', () => {
    const text = '--- src/a.py\t2025-01-01\n+++ src/a.py\t2025-01-02\n@@ -7,2 +7,2 @@\n x\n-y\n+z\n';
    expect(parseDiff(text, '')).toMatchObject([{ path: 'src/a.py', status: 'edited', line: 8 }]);
  });

  test('may have the paths that were typed on Windows', () => {
    expect(read('--- old\\src\\a.py\n+++ new\\src\\a.py\n@@ -1 +1 @@\n-y\n+z\n')).toEqual([
      'edited src/a.py',
    ]);
  });

  test.each([
    ['nothing', '\n', 'is empty'],
    ['a list of files', 'src/a.py\nsrc/b.py\n', 'is not a diff'],
    ['an error page', '<html>Not Found</html>', 'is not a diff'],
    ['a diff that is cut off', EDIT.slice(0, -7), 'is cut off or damaged'],
    ['hunks with no file', '@@ -1 +1 @@\n-a\n+b\n', 'whose file cannot be told'],
    ['a path outside the repository', EDIT.replaceAll('/a.py', '/../a.py'), 'whose file cannot be told'],
    ["a merge's combined diff", `${EDIT}diff --cc b.py\n`, 'has "diff --cc b.py"'],
    ['UTF-16', Buffer.from(`\ufeff${EDIT}`, 'utf16le').toString(), 'is in UTF-16'],
  ])('is not %s', (_title, text, cause) => {
    expect(() => read(text)).toThrow(cause);
  });
});

test('a list of tests reads the same however it was typed', () => {
  const text =
    '# tests\r\n./tests/test_a.py\r\n\r\n  tests\\test_b.py \r"tests/test_\\303\\251.py"\n/work/tests/test_a.py::test_one\ne2e/\n';
  expect(parseTestList(text, 'tests.txt', '/work')).toEqual([
    'tests/test_a.py',
    'tests/test_b.py',
    'tests/test_é.py',
    'e2e',
  ]);
  expect(() => parseTestList('a.py\n../b.py', 'tests.txt')).toThrow('tests.txt, line 2, is not a path');
});

test.each([
  ['src/cart.py', ['tests/test_cart.py', 'tests/test_cart_totals.py', 'web/cart/index.test.ts']],
  ['web/cart/index.ts', ['tests/test_cart.py', 'tests/test_cart_totals.py', 'web/cart/index.test.ts']],
  ['src/main/java/PriceList.java', ['src/test/java/PriceListTest.java', 'web/price-list.spec.js']],
  ['pkg/db/pool.go', ['pkg/db/conn_test.go']],
  ['src/art.py', []],
  ['tests/test_new.py', ['tests/test_new.py']],
])('the tests that are named after %s', (path, expected) => {
  const tests = [
    'tests/test_cart.py',
    'tests/test_cart_totals.py',
    'web/cart/index.test.ts',
    'src/test/java/PriceListTest.java',
    'web/price-list.spec.js',
    'pkg/db/conn_test.go',
    'pkg/pool/pool_test.go',
  ];
  expect(testsNamedAfter([path], tests).get(path)).toEqual(expected);
});
