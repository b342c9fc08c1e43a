// What `select` leaves for the job's own test step, and for `record` after it.
import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as z from 'zod';
import { digest, readText, writeAtomically } from '../system/files.ts';
import { shellQuote } from '../system/shell.ts';
import type { Ending } from './host.ts';
import { SELECTED, toJson } from './leg.ts';
import type { Stage } from './stage.ts';

const HANDOFF = z.object({
  selection: SELECTED,
  /** The selected test files, and those of them that run whole. */
  files: z.array(z.string()),
  wholeFiles: z.array(z.string()),
  changedFiles: z.array(z.string()),
  /** The command starts no runner. */
  isIdle: z.boolean(),
});

export type Handoff = z.infer<typeof HANDOFF>;

export interface Places {
  handoff: string;
  command: string;
  junit: string;
  plan: string;
  ending: string;
}

/** A job may select in several folders. */
export function placesOf({ host, leg }: Stage): Places {
  const folder = leg.directory ? join(host.folder, digest(leg.directory)) : host.folder;
  return {
    handoff: join(folder, 'selection.json'),
    command: join(folder, 'command.sh'),
    junit: join(folder, 'junit'),
    plan: join(folder, 'plan.json'),
    ending: join(folder, 'ending'),
  };
}

/** As the command names it. Another job has its checkout somewhere else. */
export function portable(path: string, { host, caller }: Stage): string {
  return host.hasSeparateJobs ? relative(caller.cwd, path) : path;
}

export function leaveHandoff(places: Places, handoff: Handoff): void {
  rmSync(places.ending, { force: true });
  writeAtomically(places.handoff, toJson(handoff));
}

export function readHandoff({ handoff }: Places): Handoff | undefined {
  return HANDOFF.safeParse(JSON.parse(readText(handoff) ?? 'null')).data;
}

/** Has the script note how it ended, since `continue-on-error` hides a crash from the job's status. */
export function notingItsEnd(script: string, file: string): string {
  const note = (ending: Ending): string => `{ echo ${ending} >${shellQuote(file)}; } 2>/dev/null || :`;
  return [
    note('cancelled'),
    'if',
    script,
    `then ${note('success')}`,
    `else ${note('failure')}; false`,
    'fi',
  ].join('\n');
}

/** Undefined where the job did not use the command. */
export function readEnding({ ending }: Places): Ending | undefined {
  return readText(ending)?.trim() as Ending | undefined;
}
