import type { TestResult } from '../model/result.ts';
import type { NewRun } from './store.ts';

const MESSAGE_BYTES = 4096;

/** PostgreSQL refuses NUL and SQLite's driver cuts text at it; neither can hold half a surrogate pair. */
export function storable(text: string): string {
  return (text.includes('\0') ? text.replaceAll('\0', '\uFFFD') : text).toWellFormed();
}

/** At most 4 KB of UTF-8, cut between characters. */
export function storableMessage(message: string): string {
  const text = storable(message.slice(0, MESSAGE_BYTES + 1));
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(MESSAGE_BYTES)).read);
}

export function storableRun(run: NewRun): NewRun {
  return {
    ...run,
    repo: storable(run.repo),
    branch: run.branch && storable(run.branch),
    variant: storable(run.variant),
    shard: run.shard && storable(run.shard),
    ciRunId: run.ciRunId && storable(run.ciRunId),
    wholeFiles: run.wholeFiles.map(storable),
    inquiry: run.inquiry && {
      ...run.inquiry,
      leads: new Map([...run.inquiry.leads].map(([id, lead]) => [storable(id), lead])),
    },
    results: run.results.map(storableResult),
  };
}

function storableResult(result: TestResult): TestResult {
  const [id, file] = [storable(result.id), result.file && storable(result.file)];
  const durationMs = Number.isFinite(result.durationMs) ? Math.max(result.durationMs, 0) : 0;
  const isSound = id === result.id && file === result.file && durationMs === result.durationMs;
  return isSound ? result : { ...result, id, file, durationMs };
}
