import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { cutToSize, LONGEST_RESULT } from '../../src/mcp/cut.ts';
import { Project } from '../support/project.ts';
import { shop } from '../support/shop.ts';
import { agentIn } from './client.ts';

const HANGS = {
  'test/hang.test.js': `import { renameSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
test('hangs', () => new Promise(() => {
  setInterval(() => {}, 1000);
  writeFileSync('.git/draft', String(process.pid));
  renameSync('.git/draft', '.git/pid');
}));`,
};
const PATIENCE = { timeout: 60_000 };

const pidIn = (project: Project) =>
  vi.waitFor(() => Number(readFileSync(join(project.root, '.git/pid'), 'utf8')), PATIENCE);
// One that has ended may wait a while to be reaped.
const hasEnded = (project: Project, pid: number) =>
  vi.waitFor(
    async () =>
      expect((await project.exec(['ps', '-o', 'stat=', '-p', `${pid}`])).stdout).toMatch(/^(?:Z|$)/),
    PATIENCE,
  );

describe('a suite that hangs', () => {
  test('ends at the timeout', async () => {
    const project = await shop(HANGS);
    const { refusal } = await agentIn(project, { env: { THRESHER_SUBPROCESS_TIMEOUT_SECONDS: '8' } });
    expect(await refusal('run_tests')).toMatchObject({
      code: 'timeout',
      message: expect.stringContaining('after 8.0 s'),
    });
    await hasEnded(project, await pidIn(project));
  });

  test.each(['legacy', '2026-07-28'] as const)(
    'ends when it is cancelled on protocol %s, and the server goes on',
    async (protocol) => {
      const project = await shop(HANGS);
      const { call } = await agentIn(project, { protocol });
      const cancel = new AbortController();
      const running = call('run_tests', {}, { signal: cancel.signal });
      const pid = await pidIn(project);
      expect((await call('select_tests')).mode).toBe('full');
      cancel.abort();
      await expect(running).rejects.toThrow();
      await hasEnded(project, pid);
      project.write({ 'test/hang.test.js': null });
      expect((await call('run_tests', { all: true })).counts.passed).toBe(2);
    },
  );

  test('ends when the client goes', async () => {
    const project = await shop(HANGS);
    const { call, client } = await agentIn(project);
    const running = call('run_tests').catch(() => 'closed');
    const pid = await pidIn(project);
    await client.close();
    await hasEnded(project, pid);
    expect(await running).toBe('closed');
  });
});

test('nothing outside the allowed roots is touched', async () => {
  const [own, other] = await Promise.all([shop(), shop()]);
  symlinkSync(other.root, join(own.root, 'link'));
  other.write({ 'junit.xml': '<testsuite/>' });
  const { refusal, tools } = await agentIn(own);
  for (const { name } of tools)
    for (const repo_path of [other.root, join(own.root, 'link'), `${own.root}/../`, `${own.root}-twin`])
      expect((await refusal(name, { repo_path, ...(name === 'explain' && { test_id: 'cart' }) })).code).toBe(
        'path_not_allowed',
      );
  for (const path of [join(other.root, 'junit.xml'), 'link/junit.xml', 'link/*.xml']) {
    expect((await refusal('record_test_run', { junit_paths: [path] })).code).toBe('path_not_allowed');
    expect((await refusal('analyze_coverage', { report_paths: [path] })).code).toBe('path_not_allowed');
  }
  expect(existsSync(join(other.root, '.git', 'thresher'))).toBe(false);
  expect((await refusal('select_tests', { repo_path: 'src' })).message).toMatch(/not an absolute path/);
  expect((await refusal('run_tests', { args: ['--require=x'] })).message).toMatch(/args/);

  const wider = await agentIn(own, { env: { THRESHER_ALLOWED_REPO_ROOTS: ` ${other.root}/ ,` } });
  expect((await wider.call('select_tests', { repo_path: join(own.root, 'link', 'src') })).repo_path).toBe(
    other.root,
  );
  expect((await wider.refusal('select_tests')).code).toBe('path_not_allowed');
});

test('the repository is the first that is named', async () => {
  const [named, claude, client, started] = await Promise.all([shop(), shop(), shop(), shop()]);
  const found = async (options) =>
    (await (await agentIn(started, options)).call('get_test_history')).repo_path;
  const roots = [client.root];
  expect(
    await found({ roots, env: { THRESHER_REPO_PATH: named.root, CLAUDE_PROJECT_DIR: claude.root } }),
  ).toBe(named.root);
  expect(await found({ roots, env: { CLAUDE_PROJECT_DIR: claude.root } })).toBe(claude.root);
  expect(await found({ roots })).toBe(client.root);
  expect(await found({ cwd: join(started.root, 'src') })).toBe(started.root);
});

test("a client's folder means the one repository in it, and lists several", async () => {
  const folder = new Project();
  await folder.sh('git init -q one');
  const { call, refusal } = await agentIn(folder, { roots: [folder.root] });
  expect(await call('get_test_history')).toMatchObject({
    repo_path: join(folder.root, 'one'),
    warnings: [expect.stringContaining('only one inside')],
  });
  await folder.sh('git init -q two');
  expect((await refusal('get_test_history')).message).toMatch(/several.*one, .*two/);
  expect((await call('get_test_history', { repo_path: join(folder.root, 'two') })).runs).toEqual([]);
  expect((await (await agentIn(folder)).refusal('select_tests')).message).toMatch(
    /in no git repository.*one, .*two/,
  );
});

test('any result fits, says so where it was cut, and shows no token', () => {
  vi.stubEnv('THRESHER_API_TOKEN', 'a-secret-token');
  const text = fc
    .tuple(fc.string({ unit: 'binary' }), fc.nat(400))
    .map(([piece, times]) => piece.repeat(times));
  const entry = fc.record({ test: text, reasons: fc.array(text, { maxLength: 5 }) });
  fc.assert(
    fc.property(fc.array(entry, { maxLength: 40, size: 'max' }), text, (failures, output) => {
      const { cut, token, ...rest } = cutToSize({
        failures,
        output,
        token: 'a-secret-token',
        next: 'Go on.',
      });
      expect(JSON.stringify({ cut, token, ...rest }).length).toBeLessThan(LONGEST_RESULT);
      expect([token, rest.next]).toEqual(['***', 'Go on.']);
      if (!cut) expect(rest).toEqual({ failures, output, next: 'Go on.' });
    }),
    { seed: 10, numRuns: 40 },
  );
  vi.unstubAllEnvs();
});
