import { expect, test } from 'vitest';
import { Events } from '../../src/runners/go/events.ts';
import { type Files, repository } from '../support/project.ts';
import { selected } from '../support/shop.ts';
import { describeWithGo, IS_THOROUGH } from '../support/toolchains.ts';

const testOf = (name: string, body: string, imports = '') => ({
  [`${name}/${name}_test.go`]: `package ${name}\n\nimport (\n\t"testing"\n${imports})\n\nfunc TestIt(t *testing.T) {\n\t${body}\n}\n`,
});
const module = (files: Files) =>
  repository({
    'go.mod': 'module example.com/shop\n\ngo 1.21\n',
    'cart/cart.go': 'package cart\n\nfunc Size() int { return 1 }\n\nfunc Label() string { return "" }\n',
    ...testOf('cart', 'Size()'),
    ...files,
  });

describeWithGo('go test', () => {
  test('a failure, a panic, a test that never ends and a package that does not build all fail', async () => {
    const project = await module({
      ...testOf('wrong', 't.Run("a b", func(t *testing.T) { t.Error("too low") })'),
      ...testOf('crash', 'panic("boom")'),
      ...testOf('hang', 'time.Sleep(time.Hour)', '\t"time"\n'),
      ...testOf('broken', 'missing()'),
      ...testOf('idle', 't.Skip()'),
    });
    const { failures, counts, complete } = await project.json('run', '--all', '--', '-timeout', '2s');
    expect(Object.fromEntries(failures.map(({ test, message }) => [test, message]))).toEqual({
      'wrong/wrong_test.go::TestIt': expect.stringContaining('too low'),
      'crash/crash_test.go::TestIt': expect.stringContaining('panic: boom'),
      'hang/hang_test.go::TestIt': expect.stringMatching(/never ended.*timed out/s),
      'broken/broken_test.go': expect.stringMatching(/undefined: missing|build failed/),
    });
    expect({ counts, complete }).toEqual({ counts: { passed: 1, failed: 4, skipped: 1 }, complete: false });
    expect(await project.sh('git status --short')).toBe('');
  });

  test('a package without tests is built when a change can keep it from compiling', async () => {
    const main = 'package main\n\nimport "example.com/shop/cart"\n\nfunc main() { println(cart.Label()) }\n';
    const project = await module({ 'cmd/main.go': main });
    await project.thresher('run', '--all');
    project.write({ 'cart/cart.go': 'package cart\n\nfunc Size() int { return 1 }\n' });
    const { tests, command } = await project.json('select');
    expect({ tests, command }).toEqual({ tests: [], command: "go test '-run=^$' ./cart ./cmd" });
    const { passed, failures } = await project.json('run');
    expect({ passed, failed: failures.map(({ test }) => test) }).toEqual({ passed: false, failed: ['cmd'] });
  });

  test('a module that asks for an old version of the language is traced', async () => {
    const project = await module({ 'go.mod': 'module example.com/shop\n\ngo 1.12\n' });
    await project.thresher('run', '--all');
    project.write({
      'cart/cart.go': 'package cart\n\nfunc Size() int { return 1 }\n\nfunc Label() string { return "a" }\n',
    });
    expect(await selected(project)).toEqual([]);
  });

  test('coverage is still measured, and leaves no trace to trust', async () => {
    const project = await module({});
    const { stderr } = await project.thresher('run', '--all', '--', '-cover');
    expect(stderr).toContain('coverage: 50.0% of statements');
    project.write({
      'cart/cart.go': 'package cart\n\nfunc Size() int { return 1 }\n\nfunc Label() string { return "a" }\n',
    });
    expect(await selected(project)).toEqual(['cart/cart_test.go']);
  });

  test.runIf(IS_THOROUGH)(
    'under the race detector, the tracer neither makes a race nor hides one',
    async () => {
      const lazy =
        'type Box struct{ size *int }\n\nfunc (b *Box) Fill() {\n\tif b.size == nil {\n\t\tb.size = fresh()\n\t}\n}\n\nfunc fresh() *int { return new(int) }\n';
      const twice = (first: string, second: string) =>
        `n := 0\n\tgo func() { ${first}; new(Box).Fill() }()\n\ttime.Sleep(100 * time.Millisecond)\n\tnew(Box).Fill()\n\t${second}`;
      const project = await module({
        'calm/box.go': `package calm\n\n${lazy}`,
        'racy/box.go': `package racy\n\n${lazy}`,
        ...testOf('calm', twice('_ = n', '_ = n'), '\t"time"\n'),
        ...testOf('racy', twice('n++', 'n++'), '\t"time"\n'),
      });
      // The marks that this run leaves in the cache would be races.
      await project.thresher('run', '--all');
      const { stdout, stderr } = await project.thresher('run', '--all', '--json', '--', '-race');
      expect(stderr).not.toContain('do not build with the tracer');
      expect(JSON.parse(stdout).failures).toEqual([
        { test: 'racy/racy_test.go::TestIt', message: expect.stringContaining('DATA RACE') },
      ]);
    },
  );

  test('tags and packages come from the config', async () => {
    const slow = `//go:build slow\n\n${Object.values(testOf('slow', ''))}`;
    const project = await module({ 'more/slow/slow_test.go': slow });
    const files = async () => (await project.json('select', '--all')).tests.map(({ file }) => file);
    expect(await files()).toEqual(['cart/cart_test.go']);
    await project.commit({
      '.thresher.toml': '[[runner]]\nname = "go"\ncommand = "go test -tags slow ./more/..."\n',
    });
    expect(await files()).toEqual(['more/slow/slow_test.go']);
    expect((await project.json('select', '--all')).command).toBe('go test -tags slow -count=1 ./more/...');
  });

  test("the tests' own flags in the config stay behind the packages", async () => {
    const project = await module({
      '.thresher.toml': '[[runner]]\nname = "go"\ncommand = "go test ./... -region north -args -seats=2"\n',
      'cart/flags_test.go':
        'package cart\n\nimport "flag"\n\nvar _, _ = flag.String("region", "", ""), flag.Int("seats", 0, "")\n',
    });
    const { selection, counts, complete } = await project.json('run', '--all', '--no-trace');
    expect({ command: selection.command, passed: counts.passed, complete }).toEqual({
      command: 'go test -count=1 ./... -region north -args -seats=2',
      passed: 1,
      complete: true,
    });
  });

  test('a module that its workspace leaves out runs on its own', async () => {
    const project = await module({
      'go.work': 'go 1.21\n\nuse .\n',
      'tools/go.mod': 'module example.com/tools\n\ngo 1.21\n',
      'tools/tools_test.go': `${Object.values(testOf('tools', ''))}`,
    });
    const { passed, counts } = await project.json('run', '--all', '--no-trace');
    expect({ passed, ran: counts.passed }).toEqual({ passed: true, ran: 2 });
  });

  test('a bump selects the users of a module that requires the bumped one', async () => {
    const goMod = (version: string) =>
      `\uFEFFmodule example.com/shop\r\n\r\ngo 1.21\r\n\r\nrequire (\r\n\texample.com/pad ${version} // indirect\r\n\texample.com/frame v1.0.0\r\n)\r\n\r\nreplace example.com/frame => ./frame\r\n`;
    const project = await module({
      'go.mod': goMod('v1.0.0'),
      'frame/go.mod': 'module example.com/frame\n\ngo 1.21\n\nrequire example.com/pad v1.0.0\n',
      'frame/frame.go': 'package frame\n',
      ...testOf('banner', '', '\t_ "example.com/frame"\n'),
    });
    expect(await selected(project.write({ 'go.mod': goMod('v1.1.0') }))).toEqual(['banner/banner_test.go']);
    expect(await selected(project.write({ 'go.mod': `${goMod('v1.0.0')}// a note\n` }))).toEqual([]);
  });

  test("a bump selects the users of a module that lies in this one's folder, and is fetched all the same", async () => {
    const goMod = (version: string) =>
      `module example.com/shop\n\ngo 1.21\n\nrequire example.com/shop/api ${version}\n`;
    const project = await module({
      'go.mod': goMod('v1.0.0'),
      'api/go.mod': 'module example.com/shop/api\n\ngo 1.21\n',
      'api/api.go': 'package api\n',
      ...testOf('client', '', '\t_ "example.com/shop/api"\n'),
    });
    expect(await selected(project.write({ 'go.mod': goMod('v1.1.0') }))).toEqual(['client/client_test.go']);
  });

  test.each<[string, Files, RegExp]>([
    [
      'Go is missing',
      { '.thresher.toml': '[[runner]]\nname = "go"\ncommand = "no-go test"\n' },
      /`no-go` was not found/,
    ],
    [
      'go.mod is cut off',
      { 'go.mod': 'module a\n\nrequire (\n' },
      /go.mod cannot be understood: its require block/,
    ],
  ])('where %s, everything is selected and the reason says why', async (_, files, why) => {
    const project = (await module(files)).write({ 'README.md': 'a' });
    const { mode, reason, command } = await project.json('select');
    expect({ mode, reason, command }).toEqual({
      mode: 'full',
      reason: expect.stringMatching(why),
      command: expect.stringMatching(/go test -count=1 \.\/\.\.\.$/),
    });
  });

  test('an audit plants faults and finds no miss', async () => {
    const project = await module(testOf('cart', 'if Size() != 1 {\n\t\tt.Fatal()\n\t}'));
    expect(await project.json('audit', '--faults', '2', '--seed', '1')).toMatchObject({
      faults: 2,
      caught: 2,
    });
  });

  test('a report of gotestsum gets the IDs that a run gives', async () => {
    const cases = ['TestIt/a', 'TestIt'].map(
      (name) =>
        `<testcase classname="example.com/shop/cart" name="${name}"><failure message="Failed"/></testcase>`,
    );
    const project = await module({
      'junit.xml': `<testsuite name="example.com/shop/cart">${cases.join('')}</testsuite>`,
    });
    expect(await project.json('record', 'junit.xml')).toMatchObject({ counts: { failed: 1 }, unmapped: 0 });
    const { tests } = await project.write({ 'README.md': 'a' }).json('select');
    expect(tests).toMatchObject([{ reason: expect.stringContaining('cart/cart_test.go::TestIt)') }]);
  });
});

test('a test that go rounds to no time is timed by its events', () => {
  const suite = { dir: '', groups: [], details: { module: 'shop', tests: {} } };
  const events = new Events(suite, false, () => {});
  for (const [Test, start, end, Elapsed] of [
    ['TestQuick', '00.99975', '01.00025', 0],
    ['TestHeldUp', '02', '03.5', 0],
    ['TestSlow', '04', '04.1', 0.25],
  ]) {
    const at = (seconds) => ({ Package: 'shop', Test, Time: `2025-03-01T10:00:${seconds}+01:00` });
    events.add(JSON.stringify({ ...at(start), Action: 'run' }));
    events.add(JSON.stringify({ ...at(end), Action: 'pass', Elapsed }));
  }
  expect(events.results([]).map(({ durationMs }) => durationMs)).toEqual([expect.closeTo(0.5), 5, 250]);
});
