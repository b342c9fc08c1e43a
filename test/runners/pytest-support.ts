import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { readCheckout } from '../../src/checkout/checkout.ts';
import { testsOf } from '../../src/model/suite.ts';
import { pytest } from '../../src/runners/pytest/index.ts';
import { type Files, Project } from '../support/project.ts';

export const PASSES = 'def test_it():\n    pass\n';
export const FAILS = 'def test_it():\n    assert False\n';
export const MUST_NOT_LOAD = 'raise RuntimeError("was imported")\n';

/** Untracked files count as tests too, so nothing needs committing. */
export async function project(files: Files) {
  return (await new Project().init()).write(files);
}

export function passing(...paths: string[]): Files {
  return Object.fromEntries(paths.map((path) => [path, PASSES]));
}

/** The runner is called in this process, which therefore takes on the project's environment. */
function adoptEnvironment({ env }: Project) {
  for (const name of new Set([...Object.keys(process.env), ...Object.keys(env)])) {
    if (!name.startsWith('VITEST')) vi.stubEnv(name, env[name]);
  }
  onTestFinished(() => void vi.unstubAllEnvs());
}

export async function suitesOf(repo: Project, ...overrides: object[]) {
  adoptEnvironment(repo);
  const { root } = repo;
  return pytest.findSuites({
    checkout: await readCheckout({ root, objectFormat: 'sha1', stateDir: join(root, '.git', 'thresher') }),
    overrides: overrides.map((override) => ({ name: 'pytest', dir: '', enabled: true, ...override })),
    signal: new AbortController().signal,
    remember: async (_key, ask) => (await ask()).value,
  });
}

export async function suiteOf(repo: Project, ...overrides: object[]) {
  return (await suitesOf(repo, ...overrides))[0];
}

export async function testsByFolder(files: Files, ...overrides: object[]) {
  const suites = await suitesOf(await project(files), ...overrides);
  return Object.fromEntries(suites.map((suite) => [suite.dir, testsOf(suite).sort()]));
}

/** The files in which the real pytest finds tests, given this command. */
export async function collectedBy(repo: Project, command: string[], dir = '') {
  const { status, stdout, stderr } = await repo.exec([...command, '--collect-only', '-q'], dir);
  if (status !== 0) throw new Error(`pytest exited ${status}: ${stdout}${stderr}`);
  return [...new Set(stdout.match(/^.*?\.\w+(?=::)/gm))].sort();
}
