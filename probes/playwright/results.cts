// A Playwright reporter that prints nothing and logs the results.
import type { ProbeEvent } from '../../src/runners/js/events.ts';
import type { Config, Suite, TestCase, TestError } from './api.ts';

import fs = require('node:fs');
import path = require('node:path');

// A test that starts Playwright itself must not report here.
delete process.env.PW_TEST_REPORTER;

function textOf({ stack, message, value }: TestError): string {
  return stack ?? message ?? value ?? '';
}

function hasRun({ results }: TestCase): boolean {
  return results.length > 0 && results.at(-1)?.status !== 'interrupted';
}

function fileEvents(suite: Suite, project: string | undefined): ProbeEvent[] {
  const place = { file: suite.location?.file ?? '', project };
  const tests = suite.allTests();
  const results = tests.filter(hasRun).map((test): ProbeEvent => {
    const outcome = test.outcome();
    const errors = test.results.findLast((result) => result.errors.length > 0)?.errors ?? [];
    const hasCrashed = errors.some((error) => /worker process exited unexpectedly/i.test(textOf(error)));
    const failure = hasCrashed ? 'errored' : 'failed';
    const outcomes = {
      skipped: 'skipped',
      expected: 'passed',
      flaky: 'passed',
      unexpected: failure,
    } as const;
    return {
      kind: 'result',
      ...place,
      // The path starts with the root, the project and the file.
      name: test.titlePath().slice(3).join(' › '),
      outcome: outcomes[outcome],
      ms: test.results.reduce((total, { duration }) => total + Math.max(duration, 0), 0),
      message:
        outcome === 'unexpected'
          ? errors.map(textOf).join('\n\n') || 'Expected to fail, but passed.'
          : undefined,
      wasRetried: outcome === 'flaky',
    };
  });
  return [...results, { kind: tests.every(hasRun) ? 'ended' : 'dropped', ...place }];
}

class Results {
  root: Suite | undefined;
  errors: TestError[] = [];

  printsToStdio(): boolean {
    return false;
  }

  onBegin(_config: Config, root: Suite): void {
    this.root = root;
  }

  onError(error: TestError): void {
    this.errors.push(error);
  }

  onEnd(): void {
    const events = (this.root?.suites ?? []).flatMap((project) =>
      project.suites.flatMap((file) => fileEvents(file, project.title || undefined)),
    );
    const hasGaps = events.length === 0 || events.some(({ kind }) => kind === 'dropped');
    for (const error of this.errors) {
      const file = error.location?.file;
      if (file) events.push({ kind: 'result', file, name: '', outcome: 'errored', message: textOf(error) });
    }
    const [cause] = this.errors.map(({ message = '' }) => message.split('\n')[0]);
    const isStopped = hasGaps && (cause !== undefined || events.length > 0);
    events.push({
      kind: 'finished',
      stopped: isStopped ? `playwright did not run every test${cause ? `: ${cause}` : ''}` : undefined,
    });
    const lines = events.map((event) => `${JSON.stringify(event)}\n`);
    fs.writeFileSync(path.join(__dirname, 'events.jsonl'), lines.join(''));
  }
}

export = Results;
