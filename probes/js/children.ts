// Has each Node process and worker that is started load the tracer too, and notes every other program.
import childProcess, { ChildProcess } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import threads, { BroadcastChannel, threadId, Worker } from 'node:worker_threads';
import { startsNode } from './programs.ts';
import {
  type AnyFunction,
  callers,
  cwd,
  FOLDER,
  intercept,
  isTracing,
  note,
  report,
  safely,
} from './span.ts';
import { type Launch, underStrace } from './strace.ts';

type Options = { env?: NodeJS.ProcessEnv; cwd?: string | URL; shell?: unknown };

// Taken now, since a test may replace any of these.
const [exists, remove, write, kill] = [existsSync, rmSync, writeFileSync, process.kill.bind(process)];
const TOKEN = 'THRESHER_TRACE';
const PRELOAD = `--require ${JSON.stringify(__filename)}`;
/** Ignored by default, so it harms no program that is not listening. */
const SETTLE_SIGNAL = 'SIGURG';
/** A child that is too busy to answer in this time counts as untraced. */
const PATIENCE_MS = 500;
let childrenStarted = 0;
const running = new Map<object, { token: string; ask(): void }>();
const settled = new WeakSet<object>();

/** Takes out what the parent put in, and returns the token that it gave this process or thread. */
export function claimEnvironment(): string | undefined {
  const { env } = process;
  const token = threadId === 0 ? env[TOKEN] : threads.getEnvironmentData(TOKEN);
  const options = env.NODE_OPTIONS?.replace(`${PRELOAD} `, '');
  if (options === PRELOAD) delete env.NODE_OPTIONS;
  else if (options !== undefined) env.NODE_OPTIONS = options;
  delete env[TOKEN];
  threads.setEnvironmentData(TOKEN, undefined as never);
  return token ? String(token) : undefined;
}

export function watchChildren(): void {
  const { spawn } = ChildProcess.prototype as unknown as { spawn: AnyFunction };
  Object.assign(ChildProcess.prototype, {
    spawn(this: ChildProcess, options: Launch & { cwd?: string; envPairs?: string[] }) {
      const pairs = options.envPairs?.map((pair) => pair.split(/=(.*)/s, 2));
      const { token, env } = prepare(options.args ?? [], {
        ...options,
        env: Object.fromEntries(pairs ?? []),
      });
      const envPairs = env && pairs && Object.entries(env).map((pair) => pair.join('='));
      const change = envPairs ? { envPairs } : token && options.args && underStrace(options, token);
      const result = spawn.call(this, change ? { ...options, ...change } : options);
      if (change) Object.assign(this, { spawnfile: options.file, spawnargs: options.args });
      const { pid } = this;
      if (token && pid) {
        running.set(this, { token, ask: () => kill(pid, SETTLE_SIGNAL) });
        this.once('exit', () => running.delete(this));
      }
      return result;
    },
  });
  intercept(ChildProcess.prototype, 'kill', ([signal], child) => signal !== 0 && settle(child));
  intercept(process, 'kill', ([pid, signal]) => {
    for (const child of running.keys())
      if (signal !== 0 && (child as ChildProcess).pid === Math.abs(Number(pid))) settle(child);
  });

  for (const name of ['spawnSync', 'execFileSync', 'execSync']) {
    intercept(childProcess, name, (args) => {
      // The list of arguments may be left out before the options.
      const at = Array.isArray(args[1]) || (args[1] == null && args.length > 2) ? 2 : 1;
      const options = (args[at] ?? {}) as Options;
      if (typeof options !== 'object') return;
      const words = [args[0], ...(Array.isArray(args[1]) ? args[1] : [])].map(String);
      const { env } = prepare(
        name === 'execSync' || options.shell ? ['sh', '-c', words.join(' ')] : words,
        options,
      );
      if (env) args[at] = { ...options, env };
    });
  }
  watchWorkers();
}

/** Notes a program that is about to start. It gets an environment only if it is to load the tracer. */
function prepare(
  command: string[],
  { env = process.env, cwd: given }: Options,
): { token?: string; env?: NodeJS.ProcessEnv } {
  // The runner's own workers, which may be behind any wrapper.
  if (!isTracing()) return { env: withTracing(env, undefined) };
  const prepared = safely(() => {
    const folder = resolve(
      cwd(),
      String(given ?? '').startsWith('file:') ? fileURLToPath(String(given)) : String(given ?? ''),
    );
    const isTraceable = startsNode(command, folder, env);
    if (!isTraceable && isForCompiler()) return {};
    const token = noteChild(folder, command);
    return { token, env: isTraceable ? withTracing(env, token) : undefined };
  });
  return prepared ?? {};
}

function watchWorkers(): void {
  const Traced = new Proxy(Worker, {
    construct(target, [script, options, ...rest], made) {
      const command = ['node', options?.eval ? '--eval' : String(script)];
      const token = isTracing()
        ? safely(() => (isForCompiler() ? undefined : noteChild(cwd(), command)))
        : undefined;
      if (token && options?.eval) note('unseen', '', 'a worker ran code that was given as text');
      // A worker with options of its own takes the preload from its environment.
      const isOwn = options?.execArgv || (options?.env && typeof options.env === 'object');
      const canPass = isOwn && options.env !== threads.SHARE_ENV;
      const given = canPass
        ? { ...options, env: withTracing(options.env ?? process.env, undefined) }
        : options;
      threads.setEnvironmentData(TOKEN, token as string);
      try {
        const worker = Reflect.construct(
          target,
          [script, given, ...rest],
          made === Traced ? target : made,
        ) as Worker;
        if (token) watchWorker(worker, token);
        return worker;
      } finally {
        threads.setEnvironmentData(TOKEN, undefined as never);
      }
    },
  });
  Object.assign(threads, { Worker: Traced });
  intercept(Worker.prototype, 'terminate', (_args, worker) => settle(worker));
}

function watchWorker(worker: Worker, token: string): void {
  const ask = (): void => {
    const channel = new BroadcastChannel(`${TOKEN} ${token}`);
    channel.postMessage(0);
    channel.close();
  };
  running.set(worker, { token, ask });
  worker.once('exit', () => running.delete(worker));
}

/** In a child: writes the trace when the parent is about to end it, since no exit handler will run. */
export function answerParent(token: string, save: () => void): void {
  const answer = (): void => {
    save();
    safely(() => write(markerOf(token), ''));
  };
  if (threadId !== 0) Object.assign(new BroadcastChannel(`${TOKEN} ${token}`), { onmessage: answer }).unref();
  else if (process.platform !== 'win32') process.on(SETTLE_SIGNAL, answer);
  safely(() => write(`${markerOf(token)}.listens`, ''));
}

/** One that was told to end has written its trace, and may no longer be able to answer. */
export function settleChildren(): void {
  for (const child of running.keys()) if (!settled.has(child)) settle(child);
}

function settle(child: unknown): void {
  settled.add(child as object);
  const { token = '', ask } = running.get(child as object) ?? {};
  safely(() => {
    const marker = markerOf(token);
    if (!ask || !exists(`${marker}.listens`)) return;
    remove(marker, { force: true });
    ask();
    const pause = new Int32Array(new SharedArrayBuffer(4));
    for (let waited = 0; waited < PATIENCE_MS && !exists(marker); waited += 2) Atomics.wait(pause, 0, 0, 2);
    if (!exists(marker)) note('unseen', '', 'a child was too busy to write its trace');
  });
}

function markerOf(token: string): string {
  return join(FOLDER, 'code', `settled-${token}`);
}

/** These start helpers such as esbuild or watchman, which no test depends on. */
function isForCompiler(): boolean {
  return callers().some((file) => /node_modules[\\/](?:tsx|ts-jest|jest-haste-map)[\\/]/.test(file));
}

function withTracing(env: NodeJS.ProcessEnv, token: string | undefined): NodeJS.ProcessEnv {
  const copy: NodeJS.ProcessEnv = {};
  // Node passes inherited properties on too.
  for (const name in env) copy[name] = env[name];
  copy.NODE_OPTIONS = env.NODE_OPTIONS === undefined ? PRELOAD : `${PRELOAD} ${env.NODE_OPTIONS}`;
  return token ? { ...copy, [TOKEN]: token } : copy;
}

function noteChild(folder: string, command: string[]): string {
  const token = `${process.pid}.${threadId}.${++childrenStarted}`;
  report(['started', token, folder, command]);
  note('child', '', token);
  return token;
}
