import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { cliPath, repository } from '../support/project.ts';
import { CART, selected, shop, source } from '../support/shop.ts';
import { describeWithPython } from '../support/toolchains.ts';
import { chosen, maths, TESTS, testsOfMaths, tracedMaths } from './support.ts';

const HARMLESS = maths({ double: 'number + number' });

describeWithPython('the edit loop', () => {
  test('an edit runs the tests that can see it, and a second run runs none', async () => {
    const project = (await tracedMaths()).write(HARMLESS);
    const first = await project.json('run');
    expect(first.selection.tests).toMatchObject([
      {
        file: TESTS,
        name: 'test_double',
        rank: 1,
        evidence: 'trace',
        reason: 'ran double in maths.py, which changed',
        runner: 'pytest',
      },
    ]);
    expect(first).toMatchObject({ counts: { passed: 1, failed: 0, skipped: 0 }, complete: true });
    expect(first.selection.command).toMatch(/pytest tests\/test_maths\.py::test_double /);

    const second = await project.json('run');
    expect(second.counts).toEqual({ passed: 0, failed: 0, skipped: 0 });
    expect(second.selection.skipped).toEqual([
      { file: TESTS, reason: 'it has already passed here with the same inputs' },
    ]);
    expect(await chosen(project, '--no-reuse')).toEqual(['test_double']);
    project.env.CI = 'true';
    expect(await chosen(project, '--base', 'main')).toEqual(['test_double']);
  });

  test('a second edit, on top of one that is not committed, runs only what it reaches', async () => {
    const project = (await tracedMaths()).write(HARMLESS);
    await project.thresher('run');
    project.write(maths({ double: 'number + number', half: 'number * 0.5' }));
    expect(await chosen(project)).toEqual(['test_half']);
  });

  test('a failing test runs until it passes, even once its edit is undone', async () => {
    const project = (await tracedMaths()).write(maths({ double: '0' }));
    for (const _ of [1, 2])
      expect((await project.json('run')).counts).toEqual({ passed: 0, failed: 1, skipped: 0 });
    project.write(maths());
    const { selection, counts } = await project.json('run');
    expect(selection.tests).toMatchObject([{ name: 'test_double', evidence: 'history' }]);
    expect(counts).toEqual({ passed: 1, failed: 0, skipped: 0 });
    expect(await chosen(project)).toEqual([]);
  });

  test('with no change, all runs that has not passed here', async () => {
    const project = await tracedMaths();
    expect(await chosen(project)).toEqual([]);
    expect(await chosen(project, '--no-reuse')).toBe('full');
    project.env.DATABASE = 'other';
    expect(await chosen(project)).toBe('full');
  });

  test('a pass is not reused for a test that used the network or an untraced child', async () => {
    const more = `
def test_socket():
    import socket

    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()


def test_shell():
    import os

    os.system("for word in a; do :; done")
`;
    expect(await chosen(await tracedMaths(testsOfMaths(more)))).toEqual(['test_shell', 'test_socket']);
  });

  test('a test that skipped itself is spared only where nothing at all differs', async () => {
    const more = '\ndef test_later():\n    import pytest\n\n    pytest.skip("no service")\n    half(2)\n';
    const project = (await tracedMaths(testsOfMaths(more))).write(HARMLESS);
    expect(await chosen(project)).toEqual(['test_double']);
    expect(await chosen(project, '--no-reuse')).toEqual(['test_double', 'test_later']);
  });

  test('ids that differ from run to run are run and skipped by their function', async () => {
    const more = `
import uuid

import pytest


@pytest.mark.parametrize("word", [uuid.uuid4().hex])
def test_fresh(word):
    assert half(len(word)) == 16
`;
    const project = (await tracedMaths(testsOfMaths(more))).write(HARMLESS);
    expect((await project.json('run')).counts.passed).toBe(1);
    project.write(maths({ half: 'number // 2' }));
    expect((await project.json('run')).counts.passed).toBe(2);
  });

  test('a file in which nothing is selected is never collected', async () => {
    const project = await tracedMaths(
      { 'tests/test_loud.py': 'print("loaded", "loudly")\n\n\ndef test_it():\n    pass\n' },
      '--',
      '-s',
    );
    const { stderr } = await project.write(HARMLESS).thresher('run', '--', '-s');
    expect(stderr).toContain('1 passed, 1 deselected');
    expect(stderr).not.toContain('loaded loudly');
  });

  test('--no-trace neither records nor uses traces', async () => {
    const untraced = (await tracedMaths({}, '--no-trace')).write(HARMLESS);
    expect(await chosen(untraced)).toEqual([TESTS]);
    expect(await chosen((await tracedMaths()).write(HARMLESS), '--no-trace')).toEqual([TESTS]);
  });

  test('explain gives the way from the change, and the reason for a skip', async () => {
    const project = await repository({
      'pytest.ini': '[pytest]\npythonpath = .\n',
      'seed.py': 'COUNT = 2\n\n\ndef books():\n    return [0] * COUNT\n',
      'tests/test_shelf.py': `import pytest

import seed


@pytest.fixture(scope="module")
def shelf():
    return seed.books()


def test_plain():
    pass


def test_full(shelf):
    assert shelf
`,
    });
    await project.thresher('run', '--all');
    await project.sh("sed -i.bak 's/= 2/= 3/' seed.py && rm seed.py.bak");
    expect((await project.thresher('explain', 'test_shelf.py::test_full')).stdout).toBe(
      `tests/test_shelf.py::test_full is selected: it ran books in seed.py, which depends on COUNT in seed.py, which changed.
  books in seed.py
  → the fixture shelf
  → tests/test_shelf.py::test_full
`,
    );
    expect(await project.json('explain', 'test_shelf.py::test_plain')).toMatchObject({
      selected: false,
      reason: 'nothing that it used when it last ran has changed',
    });
    expect((await project.json('explain', 'test_shelf')).part).toEqual({
      selected: ['test_full'],
      skipped: 1,
    });
    expect((await project.json('explain', 'test_shelf.py::test_typo')).error.message).toContain(
      'holds no test "test_typo"',
    );
  });
});

test('shards each add their traces', async () => {
  const project = await shop();
  for (const shard of ['1/2', '2/2']) await project.thresher('run', '--all', '--', `--test-shard=${shard}`);
  expect(await selected(project)).toEqual([]);
});

function watching(project) {
  const child = spawn(process.execPath, [cliPath(), 'run', '--watch', '--json'], {
    cwd: project.root,
    env: project.env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const reports = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return { child, next: async () => JSON.parse((await reports.next()).value) };
}

test('run --watch runs again on each save, a file in a new folder too, until it is stopped', async () => {
  const project = await shop();
  const { child, next: nextReport } = watching(project);
  const next = async () => {
    const { selection, counts } = await nextReport();
    return [selection.tests.length, counts.passed, counts.failed];
  };
  expect(await next()).toEqual([2, 2, 0]);
  project.write({ 'src/cart.js': source('cart', 2) });
  expect(await next()).toEqual([1, 0, 1]);
  project.write({ 'src/cart.js': source('cart', '2 - 1') });
  expect(await next()).toEqual([1, 1, 0]);
  project.write({ 'test/more/new.test.js': `import '../../${CART}';\n` });
  expect(await next()).toEqual([1, 1, 0]);
  child.kill('SIGINT');
  expect((await once(child, 'exit'))[0]).toBe(130);
});

test.each([
  ["test.skip('later', () => { later(); });", []],
  ["test('later', { skip: !process.argv[9] }, () => { later(); });", ['a.test.js']],
  ["test('later', (t) => { if (!process.argv[9]) return t.skip(); later(); });", ['a.test.js']],
])('a file with %s selects %j for an edit to what that test would run', async (skipped, expected) => {
  const code = (value) => ({
    'a.js': `export function now() {}\nexport function later() { return ${value}; }\n`,
  });
  const project = await repository({
    'package.json': { type: 'module', scripts: { test: 'node --test' } },
    ...code(1),
    'a.test.js': `import { test } from 'node:test';\nimport { later, now } from './a.js';\ntest('now', () => now());\n${skipped}\n`,
  });
  await project.thresher('run', '--all');
  expect(await chosen(project.write(code(2)), '--no-reuse')).toEqual(expected);
});

test('run --watch runs again for data that changed during a run, but not for ever', async () => {
  const project = await repository({
    'package.json': { type: 'module', scripts: { test: 'node --test' } },
    'count.txt': '',
    'a.test.js': "import { appendFileSync } from 'node:fs';\nappendFileSync('count.txt', 'x');\n",
  });
  const next = watching(project).next;
  await next();
  await next();
  project.write({ 'b.test.js': 'throw new Error();\n' });
  expect((await next()).counts.failed).toBe(1);
});
