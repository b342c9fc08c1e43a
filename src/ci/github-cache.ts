// With no server, history and traces pass from run to run in GitHub's cache, which the action restores and saves.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../system/files.ts';
import type { Host, Outputs } from './host.ts';

/** Undefined where a server or the user keeps the state. */
export function cachedStateDir({ folder }: Host, hasServer: boolean): string | undefined {
  return hasServer || process.env.THRESHER_STATE_DIR ? undefined : join(folder, 'state');
}

/** A cache cannot be changed, so each save has a key of its own, and the newest with the prefix is restored. */
export function cacheOutputs({ job }: Host, path: string): Outputs {
  const { THRESHER_MATRIX = '', RUNNER_OS, RUNNER_ARCH } = process.env;
  const prefix = `thresher-${digest(JSON.stringify([job.workflow, job.slot.job, THRESHER_MATRIX, RUNNER_OS, RUNNER_ARCH]))}-`;
  // An earlier step of the job has restored it, and may have added to it.
  const isRestored = existsSync(path);
  mkdirSync(path, { recursive: true });
  return { 'cache-path': path, 'cache-key': prefix + randomUUID(), 'restore-key': isRestored ? '' : prefix };
}
