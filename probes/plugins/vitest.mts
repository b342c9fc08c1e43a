// Selects and quarantines inside a project's own Vitest command: `plugins: [thresher()]`.
import { dirname, join, normalize } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Vitest } from '../vitest/api.ts';
import { narrow } from '../vitest/narrow.ts';
import { report } from '../vitest/results.ts';
import { startSession } from './session.ts';

export function thresher(): { name: string; configureVitest(context: { vitest: Vitest }): void } {
  return { name: 'thresher', configureVitest: ({ vitest }) => plugInto(vitest) };
}

function plugInto(vitest: Vitest): void {
  const session = vitest.config.watch
    ? undefined
    : startSession('vitest', dirname(fileURLToPath(import.meta.url)));
  if (!session) return;
  const skipped = new Set(session.skipped);
  if (skipped.size > 0) {
    narrow(vitest, (file) => !skipped.has(normalize(file)));
    vitest.config.passWithNoTests = true;
  }
  let otherStatus: typeof process.exitCode;
  vitest.config.reporters?.push({
    onTestModuleEnd(): void {
      otherStatus = process.exitCode;
    },
    // Vitest has set the exit status by now. It checks the coverage thresholds later.
    onTestRunEnd(_files: unknown, unhandledErrors: unknown[], reason: string): void {
      const stopped = reason === 'interrupted' ? 'vitest was interrupted' : undefined;
      report(vitest, [{ kind: 'finished', stopped }], join(session.folder, 'events.jsonl'));
      if (session.record() && unhandledErrors.length === 0) process.exitCode = otherStatus;
    },
  });
}
