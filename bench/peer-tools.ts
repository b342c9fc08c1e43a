// The selectors that come with, or for, each runner. They are started as their users start them.
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { type Timing, time } from './measure.ts';

export interface PeerRun {
  ms: number;
  /** Test ids, or files for a tool that goes by file. */
  ran: string[];
  failed: string[];
  /** It failed without naming a test, or did not end. */
  crashed: boolean;
}

export interface Peer {
  name: string;
  /** For a tool that learns from runs: brings it up to the files as they are, and can return to that later. */
  learn?(): () => void;
  /** What it would run for the uncommitted change. */
  pick(changed: readonly string[]): string[];
  run(changed: readonly string[]): PeerRun;
}

export interface PeerSetting {
  cwd: string;
  env: Record<string, string | undefined>;
  args: readonly string[];
  /** An empty folder outside the checkout. */
  scratch: string;
  timeoutMs?: number;
}

const ANY_STATUS = Array.from({ length: 256 }, (_, status) => status);

function testmon({ cwd, env, args, scratch, timeoutMs }: PeerSetting): Peer {
  // Thresher might else pick another environment, such as uv's, and point only that one at the copy.
  if (!env.VIRTUAL_ENV) throw new Error("Activate the checkout's virtualenv, so that both tools use it.");
  const data = join(scratch, 'testmon');
  const pytest = (...more: string[]): Timing =>
    time({
      // With `-m` among the arguments, it would otherwise select everything.
      argv: ['python', '-m', 'pytest', '--testmon', '--testmon-forceselect', ...args, ...more],
      cwd,
      env: { ...env, TESTMON_DATAFILE: data },
      statuses: ANY_STATUS,
      timeoutMs,
    });
  const run = (): PeerRun => {
    const { ms, stdout, status } = pytest('-q', '--tb=no', '-rA', '--show-capture=no');
    const idsOf = (outcomes: string): string[] =>
      [...stdout.matchAll(new RegExp(`^(?:${outcomes}) (.+?)(?: - .*)?$`, 'gm'))].map(([, id = '']) => id);
    const failed = idsOf('FAILED|ERROR');
    const ran = [...idsOf('PASSED|XFAIL|XPASS'), ...failed];
    return { ms, ran, failed, crashed: failed.length === 0 && status !== 0 && status !== 5 };
  };
  return {
    name: 'pytest-testmon',
    run,
    pick: () => pytest('--collect-only', '--verbosity=-1').stdout.split('\n'),
    learn: () => {
      run();
      const parts = ['', '-wal'].filter((part) => existsSync(data + part));
      for (const part of parts) copyFileSync(data + part, `${data}.saved${part}`);
      return () => {
        for (const part of ['-wal', '-shm']) rmSync(data + part, { force: true });
        for (const part of parts) copyFileSync(`${data}.saved${part}`, data + part);
      };
    },
  };
}

/** Jest and Vitest write the same JSON report. */
function byImports(
  name: string,
  { cwd, env, args, scratch, timeoutMs }: PeerSetting,
  commands: Record<'pick' | 'run', (changed: readonly string[]) => string[]>,
): Peer {
  const report = join(scratch, 'report.json');
  const start = ([program = '', ...rest]: string[]): Timing =>
    time({
      argv: [join('node_modules/.bin', program), ...rest, ...args],
      cwd,
      env,
      statuses: ANY_STATUS,
      timeoutMs,
    });
  const fromRoot = (path: string): string => (path.startsWith('/') ? relative(cwd, path) : path);
  return {
    name,
    pick: (changed) =>
      start(commands.pick(changed))
        .stdout.split('\n')
        .map((line) => fromRoot(line.replace(/^\[.*?\] /, ''))),
    run: (changed) => {
      rmSync(report, { force: true });
      const { ms, status } = start([...commands.run(changed), '--passWithNoTests', `--outputFile=${report}`]);
      const files: { name: string; status: string }[] = existsSync(report)
        ? JSON.parse(readFileSync(report, 'utf8')).testResults
        : [];
      const failed = files.flatMap((file) => (file.status === 'failed' ? fromRoot(file.name) : []));
      const ran = files.map((file) => fromRoot(file.name));
      return { ms, ran, failed, crashed: failed.length === 0 && status !== 0 };
    },
  };
}

/** Go's own cache answers for each package whose code and inputs are as they were. */
function goCache({ cwd, env, args, timeoutMs }: PeerSetting): Peer {
  const start = (folder: string, ...argv: string[]): Timing =>
    time({ argv, cwd: join(cwd, folder), env, statuses: ANY_STATUS, timeoutMs });
  const runIn = (module: string): PeerRun => {
    const { ms, stdout, status } = start(module, 'go', 'test', ...args, './...');
    const listed = start(module, 'go', 'list', '-f', '{{.ImportPath}}\t{{.Dir}}', './...').stdout;
    const folders = new Map(listed.split('\n').map((line) => line.split('\t') as [string, string]));
    const filesOf = (line: RegExp): string[] =>
      [...stdout.matchAll(line)].flatMap(([, name = '']) => {
        const folder = folders.get(name);
        return folder ? readdirSync(folder).map((file) => relative(cwd, join(folder, file))) : [];
      });
    const failed = filesOf(/^FAIL\s+(\S+)\s+\d/gm);
    const ran = [...filesOf(/^ok\s+(\S+)\s+\d/gm), ...failed];
    return { ms, ran, failed, crashed: failed.length === 0 && status !== 0 && listed !== '' };
  };
  const run = (): PeerRun => {
    const modules = start('', 'git', 'ls-files', '-z', ':(glob)**/go.mod').stdout.split('\0');
    const runs = modules.filter(Boolean).map((path) => runIn(dirname(path)));
    return {
      ms: runs.reduce((total, { ms }) => total + ms, 0),
      ran: runs.flatMap(({ ran }) => ran),
      failed: runs.flatMap(({ failed }) => failed),
      crashed: runs.some(({ crashed }) => crashed),
    };
  };
  return {
    name: 'go test',
    run,
    pick: () => [],
    learn: () => {
      run();
      return () => {};
    },
  };
}

export const PEERS: Record<string, (setting: PeerSetting) => Peer> = {
  testmon,
  go: goCache,
  vitest: (setting) =>
    byImports('vitest related', setting, {
      // `list` has no `related`. `--changed` takes the files from git, and goes on in the same way.
      pick: () => ['vitest', 'list', '--filesOnly', '--changed=HEAD'],
      run: (changed) => ['vitest', 'related', ...changed, '--run', '--reporter=json'],
    }),
  jest: (setting) =>
    byImports('jest --findRelatedTests', setting, {
      pick: (changed) => ['jest', '--findRelatedTests', ...changed, '--listTests'],
      run: (changed) => ['jest', '--findRelatedTests', ...changed, '--json'],
    }),
};
