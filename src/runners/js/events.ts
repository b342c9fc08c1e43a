import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { toRepositoryPath } from '../../checkout/checkout.ts';
import { getOrCreate, unique } from '../../model/collections.ts';
import { numberRepeats, type Outcome, type TestResult, testId } from '../../model/result.ts';
import { readText } from '../../system/files.ts';

/** What every probe writes to `events.jsonl` beside itself, one to a line. Each `file` is absolute. */
export type ProbeEvent =
  /** A file is `dropped` when the runner gives it up on purpose. */
  | { kind: 'started' | 'ended' | 'dropped'; file: string; project?: string }
  | ResultEvent
  /** `stopped` says why the runner did not get to everything. With `mergesFiles`, it tells of tests but not of files. */
  | { kind: 'finished'; stopped?: string; mergesFiles?: boolean };

export interface ResultEvent {
  kind: 'result';
  file: string;
  project?: string;
  /** '' for the file itself. */
  name: string;
  outcome: Outcome;
  ms?: number;
  message?: string;
  wasRetried?: boolean;
}

export function readEvents(folder: string, root: string): ProbeEvent[] {
  // A process that was killed may have written half of its last line.
  const lines = (readText(join(folder, 'events.jsonl')) ?? '').split('\n').slice(0, -1);
  return lines.map((line) => {
    const event = JSON.parse(line) as ProbeEvent;
    if ('file' in event) event.file = toRepositoryPath(root, event.file) ?? event.file;
    return event;
  });
}

/** The files that started and never ended. */
export function unfinished(events: readonly ProbeEvent[]): string[] {
  const open = new Map<string, string>();
  for (const event of events) {
    if (event.kind === 'started') open.set(`${event.file}\0${event.project}`, event.file);
    if (event.kind === 'ended' || event.kind === 'dropped') open.delete(`${event.file}\0${event.project}`);
  }
  return unique(open.values());
}

export function toResults(events: readonly ProbeEvent[]): TestResult[] {
  const reported = events.filter((event) => event.kind === 'result');
  const projects = new Map<string, Set<string | undefined>>();
  for (const event of events) {
    if ('file' in event) getOrCreate(projects, event.file, () => new Set()).add(event.project);
  }
  const lost = unfinished(events).map(
    (file): ResultEvent => ({
      kind: 'result',
      file,
      name: '',
      outcome: 'errored',
      message: 'The file started and never ended.',
    }),
  );
  const results: TestResult[] = [];
  // As in a JUnit report, a file has one result of its own, whatever the project: its first failure.
  const ownResults = new Map<string, ResultEvent>();
  for (const event of [...reported, ...lost]) {
    if (event.name === '' && ownResults.get(event.file)?.outcome !== 'errored')
      ownResults.set(event.file, event);
  }
  for (const event of [...reported, ...lost]) {
    const { file, project, name, outcome, ms = 0, message, wasRetried } = event;
    if (name === '' && ownResults.get(file) !== event) continue;
    results.push({
      id: testId(file, name, name && (projects.get(file)?.size ?? 0) > 1 ? project : undefined),
      file,
      outcome,
      durationMs: ms,
      ...(message && { message: stripVTControlCharacters(message) }),
      ...(wasRetried && outcome === 'passed' && { passedAfterRetry: true }),
    });
  }
  return numberRepeats(results);
}
