import { readdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { getOrCreate } from '../../model/collections.ts';
import { readText } from '../../system/files.ts';

/** What probes/pytest/thresher_probe.py writes, one to a line. Every `path` is from the repository's root. */
export type ProbeEvent =
  /** Where collection starts. Absent where the arguments are not all paths. */
  | { kind: 'scope'; path: string }
  /** The project's own rules keep pytest out of this file or folder. */
  | { kind: 'ignored'; path: string }
  | { kind: 'collecting'; path: string }
  | { kind: 'skipped'; path: string }
  | { kind: 'collected'; path: string; name: string; outcome: string; message: string; is_folder: boolean }
  | { kind: 'planned'; path: string; count: number }
  | { kind: 'started'; path: string; name: string }
  | Report
  | { kind: 'finished'; stopped: string };

export interface Report {
  kind: 'report';
  path: string;
  name: string;
  phase: string;
  outcome: string;
  seconds: number;
  message: string;
  is_subtest: boolean;
  is_xfail: boolean;
}

export interface EventLog {
  /** Written by an xdist worker, not by the process that we started. */
  isWorker: boolean;
  events: ProbeEvent[];
}

export function readEventLogs(folder: string, root: string): EventLog[] {
  const paths = new Map<string, string>();
  const fromRoot = (path: string): string =>
    getOrCreate(paths, path, () => relative(root, path).replaceAll(sep, '/'));
  return readdirSync(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .sort()
    .map((name) => {
      // A process that was killed may have written half of its last line.
      const lines = (readText(join(folder, name)) ?? '').split('\n').slice(0, -1);
      return { isWorker: name.startsWith('worker'), events: lines.map((line) => parseEvent(line, fromRoot)) };
    });
}

function parseEvent(line: string, fromRoot: (path: string) => string): ProbeEvent {
  const event = JSON.parse(line) as ProbeEvent;
  if ('path' in event) event.path = fromRoot(event.path);
  return event;
}
