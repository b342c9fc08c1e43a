import { AsyncResource } from 'node:async_hooks';
import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { ThresherError } from '../model/errors.ts';
import { runnerStreams } from './output.ts';
import { OWN_SECRETS } from './secrets.ts';

export interface Invocation {
  argv: readonly string[];
  /** Absolute. */
  cwd: string;
  /** Laid over this process's environment; undefined removes a variable. */
  env?: Record<string, string | undefined>;
  /** Aborting stops the program and everything it started, and rejects with an `interrupted` error. */
  signal?: AbortSignal;
}

export interface Exit {
  /** 127 where the program could not be started, as in a shell; 1 where a signal ended it. */
  status: number;
  /** Why there is no true exit status: "was not found", "was killed by SIGSEGV". */
  problem?: string;
}

export interface Captured extends Exit {
  stdout: Buffer;
  stderr: string;
}

/** How long a stopped runner has to tear down its fixtures before it is killed. */
const GRACE_MS = 5000;
const ON_WINDOWS = process.platform === 'win32';

/** Git sets these for its hooks. Left in place, they would aim every git command, the tests' too, at that index. */
const GIT_HOOK_VARIABLES = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
/** A plugin in the project's config must not select again inside a run of ours. */
const PLUGIN_SWITCH = { THRESHER_TEST_OPTIMIZATION: undefined };
const SECRETS = Object.fromEntries(OWN_SECRETS.map((name) => [name, undefined]));

export async function capture(invocation: Invocation, input?: string | Uint8Array): Promise<Captured> {
  const child = await start(invocation, [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe']);
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  child.stdout?.on('data', (chunk: Buffer) => stdout.push(chunk));
  child.stderr?.on('data', (chunk: Buffer) => stderr.push(chunk));
  // A program that exits without reading its input reports that through its status.
  child.stdin?.on('error', () => {}).end(input);
  const exit = await finish(child, invocation.signal);
  return { ...exit, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() };
}

/** Runs a program with both of its outputs on our stderr, which keeps stdout for results. */
export async function runAttached(invocation: Invocation): Promise<Exit> {
  return finish(await start(invocation, runnerStreams()), invocation.signal);
}

/** Hands on each line of a program's stdout as it comes. Its stderr is ours. */
export async function runReading(invocation: Invocation, onLine: (line: string) => void): Promise<Exit> {
  const { createInterface } = await import('node:readline');
  const child = await start(invocation, ['ignore', 'pipe', runnerStreams()[2]]);
  createInterface({ input: child.stdout as Readable, crlfDelay: Number.POSITIVE_INFINITY }).on(
    'line',
    AsyncResource.bind(onLine),
  );
  return finish(child, invocation.signal);
}

/** "exited with 2", "was not found". */
export function endingOf({ status, problem }: Exit): string {
  return problem ?? `exited with ${status}`;
}

async function start(
  { argv, cwd, env, signal }: Invocation,
  stdio: SpawnOptions['stdio'],
): Promise<ChildProcess> {
  if (signal?.aborted) throw interrupted();
  const [program = '', ...args] = argv;
  // Node refuses to start the .cmd files that package managers install on Windows.
  const spawnProgram = ON_WINDOWS ? (await import('cross-spawn')).default : spawn;
  return spawnProgram(program, args, {
    cwd,
    env: { ...process.env, ...GIT_HOOK_VARIABLES, ...PLUGIN_SWITCH, ...SECRETS, ...env },
    stdio,
    // A process group of its own lets one signal reach the runner's workers too.
    detached: signal !== undefined && !ON_WINDOWS,
  });
}

function finish(child: ChildProcess, signal: AbortSignal | undefined): Promise<Exit> {
  return new Promise((resolve, reject) => {
    let lastResort: NodeJS.Timeout | undefined;
    const stop = (): void => {
      signalTree(child, 'SIGINT');
      lastResort = setTimeout(() => signalTree(child, 'SIGKILL'), GRACE_MS);
    };
    const settle = (exit: Exit): void => {
      signal?.removeEventListener('abort', stop);
      clearTimeout(lastResort);
      if (signal?.aborted) {
        signalTree(child, 'SIGKILL');
        reject(interrupted());
      } else {
        resolve(exit);
      }
    };
    if (signal?.aborted) stop();
    else signal?.addEventListener('abort', stop, { once: true });
    child.on('error', (error: NodeJS.ErrnoException) =>
      settle({
        status: 127,
        problem: error.code === 'ENOENT' ? 'was not found' : `did not start (${error.code})`,
      }),
    );
    child.on('close', (status, killedBy) =>
      settle(status === null ? { status: 1, problem: `was killed by ${killedBy}` } : { status }),
    );
  });
}

function signalTree({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  if (pid === undefined) return;
  if (ON_WINDOWS) {
    spawn('taskkill', ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore' });
    return;
  }
  try {
    process.kill(-pid, signal);
  } catch {
    // The whole group has already ended.
  }
}

function interrupted(): ThresherError {
  return new ThresherError('interrupted', 'Interrupted.');
}
