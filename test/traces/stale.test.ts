import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { storePath } from '../../src/store/open.ts';
import { connect } from '../../src/store/sqlite.ts';
import type { Files, Project } from '../support/project.ts';
import { CART, selected, shop, source } from '../support/shop.ts';
import { describeWithPython, IS_THOROUGH } from '../support/toolchains.ts';
import { chosen, maths, TESTS, testsOfMaths, tracedMaths } from './support.ts';

const BROKEN = maths({ double: '0' });

function inStore(project: Project, statement: string) {
  const connection = connect(storePath(join(project.root, '.git', 'thresher')));
  try {
    return connection.prepare(statement).all();
  } finally {
    connection.close();
  }
}

async function whyUntraced(project: Project, ...args: string[]) {
  return (await project.json('explain', `${TESTS}::test_half`, ...args)).untraced;
}

describeWithPython('a trace from another tree', () => {
  test('holds across commits that do not reach its test', async () => {
    const project = await (await tracedMaths()).commit({ 'notes.md': 'Later.\n', 'other.py': 'A = 1\n' });
    expect(await chosen(project.write(BROKEN), '--no-reuse')).toEqual(['test_double']);
  });

  test('gives way to the import graph where a commit has changed what its test runs', async () => {
    const half = 'double(number) / 4';
    const project = await (await tracedMaths()).commit(maths({ half }));
    project.write(maths({ half, double: '0' }));
    expect(await chosen(project)).toEqual([TESTS]);
    expect((await project.json('run')).counts.failed).toBe(2);
  });

  test('is named as the reason why the import graph decided', async () => {
    const project = await tracedMaths(testsOfMaths('\ndef test_none():\n    pass\n'));
    await project.commit(maths({ half: 'number * 0.5' }));
    project.write(maths({ half: 'number * 0.5', double: '0' }));
    expect(await chosen(project)).toEqual(['test_double', 'test_half']);
    expect(await whyUntraced(project)).toBe(
      'its trace is out of date: it ran half in maths.py, which changed since',
    );
  });

  test('from another branch holds where the two agree', async () => {
    const project = await tracedMaths({}, '--no-trace');
    await project.sh('git checkout -qb other');
    await (await project.commit({ 'other.py': 'A = 1\n' })).thresher('run', '--all');
    await project.sh('git checkout -q main && git branch -qD other');
    expect(await chosen(project.write(BROKEN))).toEqual(['test_double']);
  });

  test("from a pull request's job speaks for that branch alone", async () => {
    const project = await tracedMaths({}, '--no-trace');
    Object.assign(project.env, { CI: 'true', GITHUB_HEAD_REF: 'main' });
    await project.thresher('run', '--all');
    project.write(BROKEN);
    expect(await chosen(project, '--base', 'main')).toEqual(['test_double']);
    project.env.GITHUB_HEAD_REF = undefined;
    expect(await chosen(project, '--base', 'main')).toEqual([TESTS]);
  });

  test('from another variant, or with other arguments, is not used', async () => {
    const project = (await tracedMaths({}, '--variant', 'linux', '--', '-x', '-q')).write(BROKEN);
    expect(await chosen(project, '--variant', 'linux')).toEqual(['test_double']);
    expect(await whyUntraced(project, '--variant', 'macos')).toContain('another variant');
    expect(await chosen((await tracedMaths({}, '--', '-k', 'half')).write(BROKEN))).toEqual([TESTS]);
  });

  test('is used by explain where that is given the arguments of the run', async () => {
    const project = (await tracedMaths({}, '--', '-W', 'error')).write(BROKEN);
    const test = `${TESTS}::test_half`;
    expect(await whyUntraced(project)).toContain('other arguments');
    expect((await project.thresher('explain', test, '--', '-W', 'error')).stdout).toContain('is skipped');
    expect((await project.thresher('explain', test, TESTS)).stderr).toContain('explain takes one test');
  });

  test('does not hold for a test that read a variable which now differs', async () => {
    const more =
      '\ndef test_mode():\n    import os\n\n    assert not os.environ.get("STRICT") or double(1) == 2\n';
    const project = (await tracedMaths(testsOfMaths(more))).write(BROKEN);
    expect(await chosen(project)).toEqual(['test_double']);
    project.env.STRICT = 'secret-value';
    expect(await chosen(project)).toEqual(['test_double', 'test_mode']);
  });

  test('is void for a file that was edited during the run, even if the edit was undone', async () => {
    const more =
      '\ndef test_saves():\n    text = open("maths.py").read()\n    open("maths.py", "w").write(text)\n';
    expect(await chosen(await tracedMaths(testsOfMaths(more)))).toBe('full');
  });

  test.runIf(IS_THOROUGH)('is dropped once it has long been of no use', async () => {
    const project = await tracedMaths();
    for (let run = 0; run < 8; run++) await project.thresher('run', '--all');
    expect(inStore(project, 'select count(*) as kept from recordings')).toEqual([{ kept: 7 }]);
  });
});

describeWithPython('when tracing goes wrong, the import graph decides and no outcome changes', () => {
  test.each([
    ['empty', "x''"],
    ['cut short', 'substr(packed, 1, length(packed) - 9)'],
    ['of an unknown format', "x'63' || substr(packed, 2)"],
  ])('a stored trace is %s', async (_, damaged) => {
    const project = (await tracedMaths()).write(BROKEN);
    inStore(project, `update recordings set packed = cast(${damaged} as blob)`);
    const { selection, counts } = await project.json('run');
    expect(selection.tests).toMatchObject([{ file: TESTS, evidence: 'import' }]);
    expect(counts).toEqual({ passed: 1, failed: 1, skipped: 0 });
  });

  test('the run is killed', async () => {
    const more = '\ndef test_dies():\n    import os\n\n    os.kill(os.getpid(), 9)\n';
    const project = await tracedMaths(testsOfMaths(more));
    expect(inStore(project, 'select id from recordings')).toEqual([]);
  });

  test.each([
    ['loses its folder', 'shutil.rmtree(spans.LOGS)'],
    ['logs nonsense', `open(spans.LOGS + "x.jsonl", "w").write('{oops\\n["finished"]\\n')`],
  ])('the probe %s', async (_, sabotage) => {
    const more = `\ndef test_breaks_it():\n    import shutil\n    from thresher_trace import spans\n\n    ${sabotage}\n`;
    const project = await tracedMaths(testsOfMaths(more), '--no-trace');
    await project.sh('rm -r .git/thresher');
    expect(await project.json('run', '--all')).toMatchObject({
      passed: true,
      complete: true,
      counts: { passed: 3 },
      warnings: [expect.stringContaining('traces of pytest were not kept')],
    });
    expect(await chosen(project.write(BROKEN))).toEqual([TESTS]);
  });

  test('tests and their children see the environment that they would have had', async () => {
    const more = `
def test_environment():
    import os, subprocess, sys

    code = "import os, sys; print([name for name in os.environ if name in ('PYTHONPATH', 'THRESHER_TRACE')], any('thresher-' in entry and entry.endswith('trace') for entry in sys.path))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[] False\\n"
    assert "PYTHONPATH" not in os.environ
`;
    const project = await tracedMaths(testsOfMaths(more), '--no-trace');
    expect((await project.json('run', '--all')).counts).toEqual({ passed: 3, failed: 0, skipped: 0 });
  });
});

test('a JavaScript test and its children see no preload', async () => {
  const project = await shop({
    'test/clean.test.js': `import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
test('clean', () => {
  assert.equal(process.env.NODE_OPTIONS, undefined);
  const code = '[process.env.NODE_OPTIONS, process.env.THRESHER_TRACE].join()';
  assert.equal(execFileSync(process.execPath, ['-p', code], { encoding: 'utf8' }), ',\\n');
});
`,
  });
  expect((await project.json('run', '--all')).counts).toEqual({ passed: 3, failed: 0, skipped: 0 });
});

test('a JavaScript file whose coverage another tool has taken leaves no trace', async () => {
  const project = await shop({
    [CART]: `import { Session } from 'node:inspector';
import { test } from 'node:test';
import { cart } from '../src/cart.js';
const session = new Session();
session.connect();
session.post('Profiler.enable');
session.post('Profiler.startPreciseCoverage', { callCount: true });
test('cart', () => { cart(); });
`,
  });
  await project.thresher('run', '--all');
  const { tests } = await project.write({ 'src/cart.js': source('cart', 2) }).json('select');
  expect(tests).toMatchObject([
    { file: CART, evidence: 'import', untraced: 'no trace of it has been recorded' },
  ]);
});

describe('a JavaScript trace stops holding', () => {
  const withTest = (body: string, files: Files = {}) =>
    shop({
      '.gitignore': 'out\n',
      'test/odd.test.js': `import fs from 'node:fs';\nimport { cart } from '../src/cart.js';\n${body}\n`,
      ...files,
    });
  const ODD = 'test/odd.test.js';

  test('once an ignored folder that it listed has other entries', async () => {
    const project = await withTest("fs.readdirSync('out');", { 'out/a.txt': '' });
    await project.thresher('run', '--all');
    expect(await selected(project)).toEqual([]);
    expect(await selected(project.write({ 'out/b.txt': '' }))).toEqual([ODD]);
  });

  test('once an ignored folder that it looked for is there', async () => {
    const project = await withTest("fs.existsSync('out');");
    await project.thresher('run', '--all');
    expect(await selected(project.write({ 'out/a.txt': '' }))).toEqual([ODD]);
  });

  test('where an ignored file that it read was written during the run', async () => {
    const project = await withTest("fs.readFileSync('out/a.txt'); fs.appendFileSync('out/a.txt', 'b');", {
      'out/a.txt': 'a',
    });
    await project.thresher('run', '--all');
    expect(await selected(project)).toEqual([ODD]);
  });

  test('where a variable that a package reads has another value', async () => {
    const flags = { 'node_modules/flags/index.js': 'exports.on = Boolean(process.env.FAST);' };
    const project = await withTest("if ((await import('flags')).on) cart();", flags);
    await project.thresher('run', '--all');
    expect(await selected(project.write({ 'src/cart.js': source('cart', 2) }))).toEqual([CART]);
    project.env.FAST = '1';
    expect(await selected(project)).toEqual([CART, ODD]);
  });

  test('but is still heard behind a newer one from another branch', async () => {
    const project = await withTest(
      "(await (await import('load')).default((await import('../src/pick.js')).name)).cart?.();",
      {
        'node_modules/load/index.js': 'module.exports = (name) => import(`${process.cwd()}/src/${name}.js`);',
        'src/pick.js': "export const name = 'cart';\n",
      },
    );
    await project.thresher('run', '--all');
    await project.sh('git checkout -qb other');
    await (await project.commit({ 'src/pick.js': "export const name = 'users';\n" })).thresher('run');
    await project.sh('git checkout -qb change main');
    const { tests } = await project.write({ 'src/cart.js': source('cart', 2) }).json('select');
    expect(tests).toContainEqual(expect.objectContaining({ file: ODD, evidence: 'trace' }));
  });
});
