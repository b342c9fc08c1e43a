// A Jest reporter that logs each file as it starts and ends, so a crash loses nothing that came before it.
import type { ProbeEvent } from '../../src/runners/js/events.ts';

import fs = require('node:fs');
import path = require('node:path');

interface Test {
  path: string;
  context: { config: { displayName?: { name: string } | string } };
}

interface FileResult {
  testExecError?: { message?: string };
  failureMessage?: string;
  testResults: {
    ancestorTitles: string[];
    title: string;
    status: string;
    duration?: number | null;
    failureMessages: string[];
    invocations?: number;
  }[];
}

function log(...events: ProbeEvent[]): void {
  const lines = events.map((event) => `${JSON.stringify(event)}\n`);
  fs.appendFileSync(path.join(__dirname, 'events.jsonl'), lines.join(''));
}

function placeOf({ path: file, context }: Test): { file: string; project?: string } {
  const { displayName } = context.config;
  return { file, project: typeof displayName === 'string' ? displayName : displayName?.name };
}

class Results {
  #ended = 0;
  readonly #running = new Set<Test>();

  onTestStart(test: Test): void {
    this.#running.add(test);
    log({ kind: 'started', ...placeOf(test) });
  }

  onTestResult(test: Test, { testResults, testExecError, failureMessage }: FileResult): void {
    const place = placeOf(test);
    this.#running.delete(test);
    this.#ended++;
    const events = testResults.map(
      ({ ancestorTitles, title, status, duration, failureMessages, invocations = 1 }): ProbeEvent => ({
        kind: 'result',
        ...place,
        name: [...ancestorTitles, title].join(' '),
        outcome: status === 'passed' || status === 'failed' ? status : 'skipped',
        ms: duration ?? 0,
        message: failureMessages.join('\n\n'),
        wasRetried: invocations > 1,
      }),
    );
    if (testExecError)
      events.push({
        kind: 'result',
        ...place,
        name: '',
        outcome: 'errored',
        message: failureMessage ?? testExecError.message,
      });
    log(...events, { kind: 'ended', ...place });
  }

  onRunComplete(_contexts: unknown, { numTotalTestSuites }: { numTotalTestSuites: number }): void {
    // Files that --bail cuts short did not crash.
    log(...[...this.#running].map((test): ProbeEvent => ({ kind: 'dropped', ...placeOf(test) })));
    log({
      kind: 'finished',
      stopped: this.#ended < numTotalTestSuites ? 'jest stopped before its last file' : undefined,
    });
  }
}

export = Results;
