// Writes down what Vitest did with each file.
import { writeFileSync } from 'node:fs';
import type { ProbeEvent, ResultEvent } from '../../src/runners/js/events.ts';
import type { FileTask, Task, TaskError, Vitest } from './api.ts';

type Result = Omit<ResultEvent, 'kind' | 'file' | 'project'>;

function textOf(errors: TaskError[] = []): string {
  return errors
    .map(({ message = '', stack = '' }) => (stack.includes(message) ? stack : `${message}\n${stack}`.trim()))
    .join('\n\n');
}

function resultsOf(task: Task, titles: string[]): Result[] {
  const { state = task.mode, duration: ms, errors, retryCount = 0 } = task.result ?? {};
  if (task.tasks) {
    const inner = task.tasks.flatMap((child) => resultsOf(child, [...titles, child.name]));
    // A group whose hook fails has its own title only, as in Vitest's JUnit report.
    const own: Result = { name: titles.at(-1) ?? '', outcome: 'errored', message: textOf(errors) };
    return state === 'fail' && errors?.length ? [...inner, own] : inner;
  }
  const name = titles.join(' > ');
  if (state === 'pass')
    return [{ name, outcome: 'passed', ms, wasRetried: retryCount > 0, message: textOf(errors) }];
  if (state === 'fail') return [{ name, outcome: 'failed', ms, message: textOf(errors) }];
  if (state === 'skip' || state === 'todo') return [{ name, outcome: 'skipped', ms }];
  return task.result ? [{ name, outcome: 'errored', message: 'The test started and never ended.' }] : [];
}

function eventsOf(file: FileTask, hasBailed: boolean): ProbeEvent[] {
  const place = { file: file.filepath, project: file.projectName || undefined };
  const all = resultsOf(file, []);
  // After --bail, a test that never ran looks like one that was skipped.
  const results = hasBailed ? all.filter(({ outcome }) => outcome !== 'skipped') : all;
  const hasEnded = !/^(?:run|queued)$/.test(file.result?.state ?? file.mode);
  const isDropped = hasBailed && (results.length === 0 || !hasEnded);
  const progress = hasEnded ? 'ended' : 'started';
  return [
    ...results.map((result): ProbeEvent => ({ kind: 'result', ...place, ...result })),
    { kind: isDropped ? 'dropped' : progress, ...place },
  ];
}

export function report({ state, config }: Vitest, end: ProbeEvent[], log: string | URL): void {
  const files = state.getFiles();
  const failures = files.flatMap((file) => resultsOf(file, [])).filter(({ outcome }) => outcome === 'failed');
  const hasBailed = Boolean(config.bail) && failures.length >= Number(config.bail);
  const events = files.flatMap((file) => eventsOf(file, hasBailed));
  for (const error of config.dangerouslyIgnoreUnhandledErrors ? [] : state.getUnhandledErrors()) {
    const file = files.find(({ filepath }) => filepath === error?.VITEST_TEST_PATH);
    if (!file) continue;
    const place = { file: file.filepath, project: file.projectName || undefined };
    events.push({ kind: 'result', ...place, name: '', outcome: 'errored', message: textOf([error]) });
  }
  if (hasBailed) events.push({ kind: 'finished', stopped: 'vitest stopped at the limit that bail sets' });
  const lines = [...events, ...end].map((event) => `${JSON.stringify(event)}\n`);
  writeFileSync(log, lines.join(''));
}
