import { sumOf } from '../../model/collections.ts';
import { isInside, upFrom } from '../../model/paths.ts';
import { numberRepeats, type TestResult, testId } from '../../model/result.ts';
import { counted } from '../../model/wording.ts';
import type { Exit } from '../../system/process.ts';
import type { SuiteRun } from '../runner.ts';
import type { EventLog, ProbeEvent } from './events.ts';
import { testResults } from './test-results.ts';

type EventOf<Kind> = Extract<ProbeEvent, { kind: Kind }>;

const STOPPED_BY_STATUS: Record<number, string> = {
  2: 'pytest was interrupted',
  3: 'pytest had an internal error',
  4: 'pytest refused its arguments or its configuration',
};

/** Holds what the probe saw against the files that were asked for. */
export function summarise(
  logs: readonly EventLog[],
  asked: readonly string[],
  exit: Exit,
): Omit<SuiteRun, 'status'> {
  const events = logs.flatMap((log) => log.events);
  const ran = logs.flatMap((log) => testResults(log.events));
  const results = [...collectionResults(logs, asked), ...ran];

  // Every xdist worker plans the same tests.
  const pending = new Map(ofKind(events, 'planned').map(({ path, count }) => [path, count]));
  for (const { file = '' } of ran) pending.set(file, (pending.get(file) ?? 0) - 1);
  const notRun = sumOf(pending.values(), (count) => Math.max(count, 0));
  const incomplete = whyIncomplete(logs, exit, notRun);

  // After a stop, a file without results may only have been waiting its turn.
  const withoutResults = incomplete ? [] : [...collectedFiles(events), ...asked.filter(wasLeftOut(events))];
  const reported = new Set([...results.flatMap(({ file }) => file ?? []), ...withoutResults]);
  return {
    results: numberRepeats(results),
    reportedFiles: [...reported].filter((file) => (pending.get(file) ?? 0) <= 0).sort(),
    ...(incomplete && { incomplete }),
  };
}

function ofKind<Kind extends ProbeEvent['kind']>(events: readonly ProbeEvent[], kind: Kind): EventOf<Kind>[] {
  return events.filter((event): event is EventOf<Kind> => event.kind === kind);
}

function collectedFiles(events: readonly ProbeEvent[]): string[] {
  return ofKind(events, 'collected').flatMap((event) => (event.is_folder ? [] : event.path));
}

/** Files, classes and folders that failed to load or skipped themselves. */
function collectionResults(logs: readonly EventLog[], asked: readonly string[]): TestResult[] {
  const results = new Map<string, TestResult>();
  const add = (file: string, name: string, isSkip: boolean, message: string): void => {
    const id = testId(file, name);
    results.set(id, { id, file, outcome: isSkip ? 'skipped' : 'errored', durationMs: 0, message });
  };
  for (const { events } of logs) {
    const collected = new Set(collectedFiles(events));
    for (const { path, name, outcome, message, is_folder } of ofKind(events, 'collected')) {
      if (outcome === 'passed') continue;
      const inside = is_folder ? asked.filter((file) => isInside(file, path) && !collected.has(file)) : [];
      for (const file of inside) add(file, '', outcome === 'skipped', message);
      if (inside.length > 0 || (is_folder && outcome === 'skipped')) continue;
      add(path || '.', name, outcome === 'skipped', message);
    }
    const last = events.at(-1);
    if (last?.kind === 'collecting')
      add(last.path, '', false, 'pytest ended while it was loading this file.');
  }
  return [...results.values()];
}

function wasLeftOut(events: readonly ProbeEvent[]): (file: string) => boolean {
  const ignored = new Set(ofKind(events, 'ignored').map(({ path }) => path));
  const scope = new Set(ofKind(events, 'scope').map(({ path }) => path));
  return (file) => {
    const places = upFrom(file);
    return (
      places.some((path) => ignored.has(path)) || (scope.size > 0 && !places.some((path) => scope.has(path)))
    );
  };
}

function whyIncomplete(
  logs: readonly EventLog[],
  { status, problem }: Exit,
  notRun: number,
): string | undefined {
  if (problem) return `pytest ${problem}`;
  const main = logs.filter((log) => !log.isWorker);
  const ends = main.map((log) => ofKind(log.events, 'finished')[0]);
  const stopped = ends.find((end) => end?.stopped)?.stopped;
  if (stopped) return `pytest stopped early (${stopped})`;
  if (main.length === 0) return `pytest exited with status ${status} before it collected any test`;
  if (ends.includes(undefined)) return `pytest exited with status ${status} in the middle of its run`;
  return (
    STOPPED_BY_STATUS[status] ?? (notRun > 0 ? `${counted(notRun, 'collected test')} did not run` : undefined)
  );
}
