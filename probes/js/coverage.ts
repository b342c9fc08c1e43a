// Asks V8 which functions were entered. An isolate has one coverage mode, and each take resets its counts, so
// where the user measures coverage too we read their takes and make none that would cost them anything.
import { readdirSync, readFileSync } from 'node:fs';
import { type Profiler, Session } from 'node:inspector';
import { join } from 'node:path';
import { getHeapStatistics, takeCoverage } from 'node:v8';
import { threadId } from 'node:worker_threads';
import {
  compiledFiles,
  fileOf,
  forgetScripts,
  nameOfCode,
  notePackage,
  serialised,
  textOf,
} from './scripts.ts';
import {
  type AnyFunction,
  intercept,
  isTracing,
  note,
  noteScript,
  packageOf,
  placeOf,
  safely,
} from './span.ts';

interface Script {
  file: string;
  path: string;
  length?: number;
  /** By `start end`. */
  functions: Map<string, { start: number; end: number; isEntered: boolean }>;
}

// Taken now, since a test may replace any of these.
const [list, read] = [readdirSync, readFileSync];
const post = Session.prototype.post as AnyFunction;
/** Set by c8 and by `node --experimental-test-coverage`, for which Node itself holds the session. */
const NODES_FOLDER = process.env.NODE_V8_COVERAGE;
const MOST_HEAP_HELD = 300 * 1024 * 1024;

const scripts = new Map<string, Script>();
const readReports = new Set<string>();
let session: Session | undefined;
let isStarted = false;
let heapAtStart = 0;
/** How far the user's own coverage tool has got. */
let user: 'absent' | 'counting' | 'has taken' = 'absent';

/** A session on its own thread answers at once. */
function ask<Answer>(method: string, parameters: object = {}): Answer {
  if (!session) {
    session = new Session();
    session.connect();
  }
  let outcome: [Error | null, Answer] | undefined;
  post.call(session, method, parameters, (error: Error | null, answer: Answer) => {
    outcome = [error, answer];
  });
  if (!outcome || outcome[0]) throw outcome?.[0] ?? new Error(`${method} gave no answer`);
  return outcome[1];
}

export function watchUsersCoverage(): void {
  intercept(Session.prototype, 'post', (args) => {
    const [method] = args;
    if (method === 'Profiler.startPreciseCoverage') {
      if (isTracing() && user === 'absent') safely(take);
      user = 'counting';
    } else if (method === 'Profiler.takePreciseCoverage') {
      const callback = typeof args.at(-1) === 'function' ? (args.pop() as AnyFunction) : undefined;
      args.push((error: unknown, answer?: Profiler.TakePreciseCoverageReturnType) => {
        if (isTracing()) safely(() => absorb(answer?.result ?? []));
        user = 'has taken';
        callback?.(error, answer);
      });
    } else if (method === 'Profiler.stopPreciseCoverage') {
      if (user === 'counting') note('unseen', '', 'another tool stopped the coverage');
      user = 'absent';
      isStarted = false;
    }
  });
}

/** Without call counts V8 goes on optimising. It then reports a function only once for each script. */
export function startCounting(): void {
  scripts.clear();
  forgetScripts();
  if (isStarted || user !== 'absent' || NODES_FOLDER) return;
  ask('Profiler.enable');
  ask('Profiler.startPreciseCoverage', { callCount: false, detailed: false });
  isStarted = true;
  heapAtStart = getHeapStatistics().used_heap_size;
}

/**
 * While V8 counts it keeps every function alive, but starting again costs a walk of the heap and all optimised
 * code. So it is stopped only where memory runs short, or where the runner looks for leaks.
 */
export function pauseCounting(mustRelease: boolean): void {
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  const isShortOfMemory = used - heapAtStart > MOST_HEAP_HELD || used > limit / 2;
  if (!isStarted || user !== 'absent' || !(mustRelease || isShortOfMemory)) return;
  ask('Profiler.stopPreciseCoverage');
  isStarted = false;
}

/** Notes all that has run so far, and returns the files. Undefined where that cannot be known yet. */
export function noteCounted(): string[] | undefined {
  if (user === 'counting' && !NODES_FOLDER) return undefined;
  take();
  let isDebugging = false;
  const lengths = new Set([...serialised].map(({ length }) => length));
  for (const [scriptId, { file, path, length, functions }] of scripts) {
    let text = textOf(file, length);
    if (text === undefined) {
      if (!isDebugging) ask('Debugger.enable');
      isDebugging = true;
      text = ask<{ scriptSource: string }>('Debugger.getScriptSource', { scriptId }).scriptSource;
    }
    const ranges = [...functions.values()];
    // A function whose text was taken may have run elsewhere, as in a worker or a browser.
    for (const { start, end } of ranges) {
      if (!lengths.has(end - start) || !serialised.has(text.slice(start, end))) continue;
      for (const inner of ranges) inner.isEntered ||= inner.start >= start && inner.end <= end;
    }
    noteScript(path, nameOfCode(text), unenteredOf(functions));
  }
  if (isDebugging) ask('Debugger.disable');
  const reported = [...scripts.values()].map(({ path }) => path);
  for (const path of compiledFiles().filter((one) => !reported.includes(one))) note('all', path);
  return reported;
}

function take(): void {
  if (NODES_FOLDER) {
    takeCoverage();
    const own = new RegExp(`^coverage-${process.pid}-\\d+-${threadId}\\.json$`);
    const reports = list(NODES_FOLDER).filter((name) => own.test(name) && !readReports.has(name));
    if (reports.length === 0) throw new Error('Node wrote no coverage');
    for (const name of reports) {
      readReports.add(name);
      absorb(JSON.parse(read(join(NODES_FOLDER, name), 'utf8')).result);
    }
  } else if (isStarted && user === 'absent') {
    absorb(ask<Profiler.TakePreciseCoverageReturnType>('Profiler.takePreciseCoverage').result);
  }
}

function absorb(reported: readonly Profiler.ScriptCoverage[]): void {
  for (const { scriptId, url, functions } of reported) {
    const file = fileOf(url);
    const installed = file && packageOf(file);
    if (installed) notePackage(installed, file);
    const path = file && !installed ? placeOf(file.replace(/\?.*/, '')) : undefined;
    if (!file || path === undefined) continue;
    if (file.includes('?')) note('read', path);
    const script: Script = scripts.get(scriptId) ?? { file, path, functions: new Map() };
    scripts.set(scriptId, script);
    for (const { ranges, functionName } of functions) {
      const { startOffset: start, endOffset: end, count } = ranges[0] as Profiler.CoverageRange;
      if (start === 0 && functionName === '') script.length = Math.max(script.length ?? 0, end);
      const key = `${start} ${end}`;
      script.functions.set(key, {
        start,
        end,
        isEntered: count > 0 || script.functions.get(key)?.isEntered === true,
      });
    }
  }
}

/** The outermost ranges in which nothing ran. A class's initialiser spans its methods, which may have. */
function unenteredOf(functions: Script['functions']): number[] {
  const ranges = [...functions.values()].sort((one, other) => one.start - other.start || other.end - one.end);
  const offsets: number[] = [];
  ranges.forEach(({ start, end, isEntered }, at) => {
    if (isEntered || start >= end || start < (offsets.at(-1) ?? 0)) return;
    for (let inner = at + 1; (ranges[inner]?.start ?? end) < end; inner++)
      if (ranges[inner]?.isEntered) return;
    offsets.push(start, end);
  });
  return offsets;
}
