// What the Jest and Vitest plugins share. Where thresher fails, every test runs and every failure counts.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface Session {
  folder: string;
  /** Absolute paths. */
  skipped: string[];
  /** Stores the results, and says whether quarantine excuses every failure. */
  record(): boolean;
}

/** @param here the folder of the plugins */
export function startSession(runner: 'jest' | 'vitest', here: string): Session | undefined {
  if (process.env.THRESHER_TEST_OPTIMIZATION !== '1') return undefined;
  // A test may start a runner on a project of its own.
  delete process.env.THRESHER_TEST_OPTIMIZATION;
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'thresher-')));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const { TEST: _test, VITEST: _vitest, ...env } = process.env;
  // The runner has set this by now, and traces are kept by what it was before.
  if (env.NODE_ENV === 'test') delete env.NODE_ENV;
  const cwd = process.cwd();
  const ask = (question: string, ...args: string[]): string | undefined => {
    const argv = [join(here, '..', '..', 'cli.js'), 'plugin', question, runner, folder, ...args];
    const { status, stdout } = spawnSync(process.execPath, argv, {
      cwd,
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    return status === 0 ? stdout.toString().trim() : undefined;
  };
  if (ask('plan', '--', ...process.argv.slice(2)) === undefined) return undefined;
  const skipped = JSON.parse(readFileSync(join(folder, 'skip.json'), 'utf8')) as string[];
  return { folder, skipped, record: () => ask('record') === 'excused' };
}
