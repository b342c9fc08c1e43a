// A node:test reporter that prints nothing and logs each result.
import { appendFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ProbeEvent, ResultEvent } from '../../src/runners/js/events.ts';

interface Failure extends Error {
  failureType?: string;
}

interface Data {
  name: string;
  nesting: number;
  /** Where `test()` was called, which may be a helper. */
  file?: string;
  line?: number;
  column?: number;
  message?: string;
  skip?: unknown;
  todo?: unknown;
  details?: { duration_ms?: number; error?: Failure };
}

/** From this version on, each file's results end with a summary that names it. */
const HAS_SUMMARIES = Number.parseInt(process.versions.node, 10) >= 22;
/** All files are loaded into the runner's own process, and their tests are reported as if they were one file's. */
const MERGES_FILES = /test-isolation[= ]none/.test([process.env.NODE_OPTIONS, ...process.execArgv].join(' '));
/** Node's other kinds of failure come from a hook, a parent or a cancellation. */
const OWN_FAULT = /^(?:testCodeFailure|testTimeoutFailure|expectedFailure)$/;
const LONGEST_OUTPUT = 4000;

const files = new Set<string>();
const titles: { name: string; file: string; hasChildren: boolean }[] = [];
const stderr = new Map<string, string>();
const failedFiles = new Set<string>();
const blamedFiles = new Set<string>();
const running = new Map<string, { file: string; name: string; count: number }>();
/** Results of tests that a helper declared. They wait until it is known which file called the helper. */
let strays: ResultEvent[] = [];

function log(event: ProbeEvent): void {
  if (event.kind === 'result' && /failed|errored/.test(event.outcome)) blamedFiles.add(event.file);
  appendFileSync(new URL('events.jsonl', import.meta.url), `${JSON.stringify(event)}\n`);
}

function fileOf({ file = '' }: Data): string {
  return file.startsWith('file:') ? fileURLToPath(file) : resolve(file);
}

/** Node wraps each file in a test that is named after it. */
function isFile(data: Data): boolean {
  return data.nesting === 0 && data.line === 1 && data.column === 1 && resolve(data.name) === fileOf(data);
}

/** Without isolation, Node 22 gives no place to the test that stands for a file which did not load. */
function placed(data: Data): Data {
  const isLostFile = data.nesting === 0 && data.file === undefined && data.name !== undefined;
  return isLostFile ? { ...data, file: data.name, line: 1, column: 1 } : data;
}

function claimStrays(file?: string): void {
  for (const result of strays) log({ ...result, file: file ?? result.file });
  strays = [];
}

function textOf(error: Failure | undefined): string | undefined {
  const cause = error?.cause ?? error;
  return cause === undefined
    ? undefined
    : String((cause as Error).stack ?? (cause as Error).message ?? cause);
}

function outcomeOf(error: Failure | undefined): ResultEvent['outcome'] {
  if (!error) return 'passed';
  return OWN_FAULT.test(error.failureType ?? '') ? 'failed' : 'errored';
}

function onResult(data: Data): void {
  const { error, duration_ms: ms } = data.details ?? {};
  if (isFile(data)) {
    const file = fileOf(data);
    claimStrays(HAS_SUMMARIES ? file : undefined);
    const message = error && (stderr.get(file) ?? textOf(error));
    log({ kind: 'result', file, name: '', outcome: error ? 'errored' : 'passed', ms, message });
    return;
  }
  const chain = titles.slice(0, data.nesting + 1);
  const isGroup = chain.at(-1)?.hasChildren;
  const isSkipped = data.skip !== undefined || data.todo !== undefined;
  if (isGroup && (!error || isSkipped || error.failureType === 'subtestsFailed')) return;
  const file = chain.find((title) => files.has(title.file))?.file;
  const result: ResultEvent = {
    kind: 'result',
    file: file ?? fileOf(data),
    name: chain.map(({ name }) => name).join(' > '),
    outcome: isSkipped ? 'skipped' : outcomeOf(error),
    ms,
    message: isSkipped ? undefined : textOf(error),
  };
  if (MERGES_FILES || (file && strays.length === 0)) log(result);
  else strays.push(result);
}

function count(data: Data, change: number): void {
  const key = JSON.stringify([data.file, data.line, data.column, data.name]);
  const entry = running.get(key) ?? { file: fileOf(data), name: data.name, count: 0 };
  entry.count += change;
  if (entry.count === 0) running.delete(key);
  else running.set(key, entry);
}

function onEvent(type: string, data: Data): void {
  if (type === 'test:enqueue' && isFile(data)) {
    files.add(fileOf(data));
  } else if (type === 'test:dequeue') {
    if (isFile(data)) log({ kind: 'started', file: fileOf(data) });
    else count(data, 1);
  } else if (type === 'test:complete' && !isFile(data)) {
    count(data, -1);
  } else if (type === 'test:complete') {
    if (data.details?.error) failedFiles.add(fileOf(data));
    log({ kind: 'ended', file: fileOf(data) });
  } else if (type === 'test:start') {
    const parent = titles[data.nesting - 1];
    if (parent) parent.hasChildren = true;
    titles[data.nesting] = { name: data.name, file: fileOf(data), hasChildren: false };
  } else if (type === 'test:pass' || type === 'test:fail') {
    onResult(data);
  } else if (type === 'test:summary' && data.file) {
    claimStrays(fileOf(data));
  } else if (type === 'test:stderr') {
    stderr.set(fileOf(data), `${stderr.get(fileOf(data)) ?? ''}${data.message}`.slice(-LONGEST_OUTPUT));
  }
}

/** Gives a file an error of its own, unless one of its results already shows a failure. */
function blame(file: string, message: string): void {
  if (!blamedFiles.has(file)) log({ kind: 'result', file, name: '', outcome: 'errored', message });
}

function finish(): void {
  claimStrays();
  // Node passes a file that calls process.exit(0) in the middle of a test.
  for (const { file, name, count } of running.values())
    if (count > 0 && files.has(file)) blame(file, `"${name}" started and never ended.`);
  for (const file of failedFiles) blame(file, 'A test that it declares through another file failed.');
  log({ kind: 'finished', mergesFiles: MERGES_FILES });
}

export default async function* report(
  source: AsyncIterable<{ type: string; data: Data }>,
): AsyncGenerator<string> {
  for await (const { type, data } of source) onEvent(type, MERGES_FILES ? placed(data) : data);
  finish();
  yield '';
}
