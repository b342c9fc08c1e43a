import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TraceEvent } from '../model/trace.ts';

const NEWLINE = 10;
const FINISHED = `${JSON.stringify(['finished'] satisfies TraceEvent)}\n`;

/** The events of each log that can be trusted. A line that is not JSON throws, since what it held is not known. */
export function* readLogs(folder: string): Generator<Iterable<TraceEvent>> {
  for (const name of readdirSync(folder).sort()) {
    const log = readFileSync(join(folder, name));
    if (log.includes(FINISHED)) yield eventsIn(log);
  }
}

/** A process that was killed may have written half of its last line. */
function* eventsIn(log: Buffer): Generator<TraceEvent> {
  let start = 0;
  for (let end = log.indexOf(NEWLINE); end >= 0; end = log.indexOf(NEWLINE, start)) {
    yield JSON.parse(log.toString('utf8', start, end)) as TraceEvent;
    start = end + 1;
  }
}
