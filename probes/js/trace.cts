// Records what each test file uses of a repository. src/model/trace.ts describes the log. It is preloaded into
// every Node process of a run, and must never change what a test does.
import type { TraceEvent } from '../../src/model/trace.ts';
import type * as Children from './children.ts';
import type * as Coverage from './coverage.ts';
import type * as Files from './files.ts';
import type * as Scripts from './scripts.ts';
import type * as Span from './span.ts';

import Module = require('node:module');
import threads = require('node:worker_threads');

const children = require('./children.ts') as typeof Children;
const coverage = require('./coverage.ts') as typeof Coverage;
const { noteNativeReads, watchFiles } = require('./files.ts') as typeof Files;
const { watchScripts, watchSerialising } = require('./scripts.ts') as typeof Scripts;
const span = require('./span.ts') as typeof Span;

function watch(): void {
  watchFiles();
  watchScripts();
  watchSerialising(Function);
  coverage.watchUsersCoverage();
  children.watchChildren();
  Module.syncBuiltinESMExports();
}

/** @param own a file that must be among the scripts, or else something has taken the coverage from us */
function save(last: TraceEvent, own?: string): void {
  span.safely(() => {
    children.settleChildren();
    noteNativeReads();
    const loaded = coverage.noteCounted();
    if (!loaded || (own !== undefined && !loaded.includes(own))) return;
    span.report(last);
    span.flush();
  });
}

/** Returns the function to call when the file has ended. */
function traceFile(file: string, looksForLeaks = false): () => void {
  const path = span.safely(() => span.placeOf(file));
  if (path === undefined) return () => {};
  span.begin(['test', path, ''], ['plan', path, [['', '']]]);
  span.safely(coverage.startCounting);
  return () => {
    if (!span.isTracing()) return;
    save(['ended', path, ''], path);
    span.end();
    span.safely(() => coverage.pauseCounting(looksForLeaks));
  };
}

/** Last among the handlers for `exit`, some of which may be the project's. */
function atExit(work: () => void): void {
  const emit = process.emit as Span.AnyFunction;
  process.emit = function (this: unknown, ...args: unknown[]) {
    try {
      return emit.apply(this, args);
    } finally {
      if (args[0] === 'exit') work();
    }
  } as typeof process.emit;
}

/** Jest makes one Runtime for each test file, before its set-up files, and tears it down last. */
function traceJest(): void {
  const loader = Module as unknown as { _load: Span.AnyFunction };
  const load = loader._load;
  loader._load = function (this: unknown, ...args: unknown[]) {
    const loaded = load.apply(this, args);
    if (args[0] !== 'jest-runtime' || typeof loaded?.default !== 'function') return loaded;
    const Traced = new Proxy(loaded.default, {
      construct(Runtime, given) {
        const runtime = new Runtime(...given);
        const finish = traceFile(given.find((one) => typeof one === 'string') ?? '/', given[0].detectLeaks);
        span.safely(() => watchSerialising(given[1].global.Function));
        span.intercept(runtime, 'teardown', finish);
        return runtime;
      },
    });
    return { ...loaded, __esModule: true, default: Traced };
  };
}

const token = children.claimEnvironment();
span.safely(watch);
if (token) {
  const saveChild = (): void => save(['child', token]);
  span.begin(['child', '', token]);
  span.safely(coverage.startCounting);
  // A child that looks at which modules are loaded must not find the tracer.
  delete require.cache[__filename];
  atExit(saveChild);
  // A handler for a signal often ends by raising it again.
  span.intercept(process, 'kill', ([pid]) => pid === process.pid && saveChild());
  children.answerParent(token, saveChild);
} else if (threads.isMainThread && process.env.NODE_TEST_CONTEXT && process.argv[1]) {
  atExit(traceFile(process.argv[1]));
} else {
  traceJest();
}

export = { traceFile };
