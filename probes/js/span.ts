// The log of this thread, and the test file or child process that its work is credited to.
import { appendFileSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { threadId } from 'node:worker_threads';
import type { InputKind, LoggedInput, TraceEvent } from '../../src/model/trace.ts';

// Taken now, since a test may replace any of these.
const [append, realpath, stringify, pid] = [appendFileSync, realpathSync.native, JSON.stringify, process.pid];
export const cwd = process.cwd.bind(process);

export const FOLDER = __dirname;
const ROOT = readFileSync(join(FOLDER, 'root'), 'utf8') + sep;
const INSTALLED = `${sep}node_modules${sep}`;
const LOG = join(FOLDER, 'logs', `node-${pid}-${threadId}.jsonl`);
const FILE_OF_FRAME = /^ +at (?:.*? \()?(.+):\d+:\d+\)?$/gm;

/** What the test has written itself is no input of it. */
export const written = new Set<string>();
let current: { user: LoggedInput; noted: Set<string>; events: TraceEvent[] } | undefined;
let isBusy = false;
const realFolders = new Map<string, string>();

export function isTracing(): boolean {
  return current !== undefined && !isBusy;
}

export function begin(user: LoggedInput, ...events: TraceEvent[]): void {
  written.clear();
  current = { user, noted: new Set(), events };
}

export function note(kind: InputKind, path: string, detail = ''): void {
  const key = `${kind}\0${path}\0${detail}`;
  if (!current || current.noted.has(key)) return;
  current.noted.add(key);
  current.events.push(['used', current.user, [kind, path, detail]]);
}

export function noteScript(path: string, code: string, unentered: number[]): void {
  current?.events.push(['ran', current.user, path, code, unentered]);
}

export function report(event: TraceEvent): void {
  current?.events.push(event);
}

/** Writes what has been noted. One write, so that a log holds all of it or none. */
export function flush(): void {
  const events = current?.events.splice(0) ?? [];
  if (events.length > 0)
    append(LOG, [...events, ['finished']].map((event) => `${stringify(event)}\n`).join(''));
}

export function end(): void {
  current = undefined;
}

/** Runs our own work unobserved. If it fails, the trace has a gap, and the test never knows. */
export function safely<Value>(work: () => Value): Value | undefined {
  const wasBusy = isBusy;
  isBusy = true;
  try {
    return work();
  } catch (error) {
    note('unseen', '', `the probe failed with ${(error as Error)?.name}`);
    return undefined;
  } finally {
    isBusy = wasBusy;
  }
}

/** The path from the repository's root, for one that belongs to the project. */
export function placeOf(given: string): string | undefined {
  if (given.includes(INSTALLED) && !given.includes('..') && isAbsolute(given) && !isLinkedIn(given))
    return undefined;
  const path = resolve(cwd(), given);
  const real = join(realFolder(dirname(path)), basename(path)) + sep;
  if (!real.startsWith(ROOT) || real.startsWith(FOLDER) || real.includes(INSTALLED)) return undefined;
  return real.slice(ROOT.length, -1).replaceAll(sep, '/');
}

/** A workspace's package is reached through a link in node_modules. */
function isLinkedIn(path: string): boolean {
  const start = path.lastIndexOf(INSTALLED) + INSTALLED.length;
  const firstEnd = path.indexOf(sep, start);
  const end = firstEnd > 0 && path[start] === '@' ? path.indexOf(sep, firstEnd + 1) : firstEnd;
  return end > 0 && !realFolder(path.slice(0, end)).includes(INSTALLED);
}

function realFolder(folder: string): string {
  let real = realFolders.get(folder);
  if (real !== undefined) return real;
  try {
    real = realpath(folder);
    realFolders.set(folder, real);
    return real;
  } catch {
    return dirname(folder) === folder ? folder : join(realFolder(dirname(folder)), basename(folder));
  }
}

export function packageOf(path: string): string | undefined {
  return /^.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/.exec(path)?.[1]?.replace('\\', '/');
}

/** The files of the callers, nearest first, less our own. */
export function callers(most = 24): string[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: NodeJS.CallSite[] | string } = {};
  try {
    Object.assign(Error, { prepareStackTrace: (_: Error, sites: unknown) => sites, stackTraceLimit: most });
    Error.captureStackTrace(holder);
    return filesIn(holder.stack ?? []).filter((file) => file && !file.startsWith(FOLDER));
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

/** V8 gives plain text while another stack is being formatted, which is when runners read source maps. */
function filesIn(stack: NodeJS.CallSite[] | string): string[] {
  return typeof stack === 'string'
    ? [...stack.matchAll(FILE_OF_FRAME)].map(([, file = '']) => file)
    : stack.map((site) => site.getFileName() ?? '');
}

// biome-ignore lint/suspicious/noExplicitAny: the functions that are wrapped have all kinds of signatures
export type AnyFunction = (...args: any[]) => any;

/** Lets `before` see, and alter, the arguments of each call. The function keeps its name and properties. */
export function intercept(
  holder: object,
  name: string,
  before: (args: unknown[], self: unknown) => void,
): void {
  const methods = holder as Record<string, AnyFunction | undefined>;
  const original = methods[name];
  if (!original) return;
  methods[name] = new Proxy(original, {
    apply(target, self, args) {
      before(args, self);
      return Reflect.apply(target, self, args);
    },
    construct(target, args, made) {
      before(args, undefined);
      return Reflect.construct(target, args, made === methods[name] ? target : made);
    },
  });
}
