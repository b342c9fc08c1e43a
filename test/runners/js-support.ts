import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { readCheckout } from '../../src/checkout/checkout.ts';
import { type Suite, testsOf } from '../../src/model/suite.ts';
import { RUNNERS } from '../../src/runners/index.ts';
import { type Files, Project } from '../support/project.ts';
import { describeWith, NODE_MODULES } from '../support/toolchains.ts';

export function describeWithRunners(title: string, body: () => void) {
  return describeWith('Jest, Vitest and Playwright', existsSync(join(NODE_MODULES, 'jest')), title, body);
}

/** Untracked files count as tests too, so nothing needs committing. */
export async function project(files: Files) {
  return (await new Project().init()).write(files).linkRunners();
}

export function withScript(test: string, more: object = {}): Files {
  return { 'package.json': { scripts: { test }, ...more } };
}

export function each(content: string, ...paths: string[]): Files {
  return Object.fromEntries(paths.map((path) => [path, content]));
}

/** The runners are called in this process, which therefore takes on the project's environment. */
function adoptEnvironment({ env }: Project) {
  for (const name of new Set([...Object.keys(process.env), ...Object.keys(env)])) {
    if (!name.startsWith('VITEST')) vi.stubEnv(name, env[name]);
  }
  onTestFinished(() => void vi.unstubAllEnvs());
}

export async function suitesOf(repo: Project, overrides: object[] = [], answers = new Map()) {
  adoptEnvironment(repo);
  const { root } = repo;
  const discovery = {
    checkout: await readCheckout({ root, objectFormat: 'sha1', stateDir: join(root, '.git', 'thresher') }),
    overrides: overrides.map((override) => ({ dir: '', enabled: true, ...override })),
    signal: new AbortController().signal,
    remember: async (key, ask) => {
      if (!answers.has(key)) answers.set(key, JSON.stringify(await ask()));
      return JSON.parse(answers.get(key)).value;
    },
  };
  const runners = RUNNERS.filter(({ name }) => name !== 'pytest');
  return (await Promise.all(runners.map((runner) => runner.findSuites(discovery)))).flat();
}

export async function suiteOf(repo: Project) {
  return (await suitesOf(repo))[0];
}

export function overview(suites: Suite[]) {
  return suites.map((suite) => `${suite.runner} in ${suite.dir || '.'}: ${testsOf(suite).join(' ')}`);
}

function runnerOf(suite: Suite) {
  return RUNNERS.find(({ name }) => name === suite.runner);
}

export function commandsOf(suite: Suite, files?: string[]) {
  return runnerOf(suite).commands(suite, files);
}

export async function run(
  repo: Project,
  suite: Suite,
  files?: string[],
  args: string[] = [],
  signal?: AbortSignal,
) {
  const request = { root: repo.root, files, args, scratchDir: new Project().root };
  const outcome = await runnerOf(suite).run(suite, {
    ...request,
    signal: signal ?? new AbortController().signal,
  });
  return {
    ...outcome,
    outcomes: Object.fromEntries(outcome.results.map(({ id, outcome }) => [id, outcome])),
  };
}

/** Paths that a runner may take for a pattern or an option, or mistake for one another. */
export const AWKWARD = [
  '-dash.test.js',
  'a.test.js',
  'app/(shop)/[id]/page.test.js',
  'two words/+(x){a,b}.test.js',
];
export const LOOKALIKES = ['ba.test.js', 'app/(shop)/i/page.test.js', 'app/shop/d/page.test.js'];

/** A test that leaves its own path in `ran.log`, whichever runner `load` takes `test` from. */
export function logging(load: string, paths: string[]): Files {
  const body = (path: string) =>
    `${load}\ntest('works', async () => { require('node:fs').appendFileSync('ran.log', ${JSON.stringify(`${path}\n`)}); });`;
  return Object.fromEntries(paths.map((path) => [path, body(path)]));
}

/** The files that ran when the printed commands were executed. All of those must pass. */
export async function ranBy(repo: Project, suite: Suite, files: string[]) {
  for (const command of commandsOf(suite, files)) {
    const { status, stdout, stderr } = await repo.exec(command, suite.dir);
    if (status !== 0) throw new Error(`${command} exited ${status}: ${stdout}${stderr}`);
  }
  return (await repo.sh('cat ran.log && rm ran.log')).trim().split('\n').sort();
}
