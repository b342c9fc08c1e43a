import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Suite } from '../../model/suite.ts';
import { placeProbe } from '../js/ask.ts';
import { detailsOf, filesToName } from '../js/details.ts';
import { type Batch, preloadingTracer, runBatches, runWhole } from '../js/run.ts';
import type { RunRequest, SuiteRun } from '../runner.ts';
import type { VitestDetails } from './commands.ts';
import type { Plan } from './config.ts';

export function run(suite: Suite, request: RunRequest): Promise<SuiteRun> {
  const { node, whole, programLength } = detailsOf<VitestDetails>(suite);
  if (!node) return runWhole(suite, request, 'vitest');
  const named = filesToName(suite, request.files);
  const root = realpathSync(request.root);
  const { tracing } = request;
  const absolute = (file: string): string => join(root, file).replaceAll('\\', '/');
  const plan: Plan = {
    files: named?.map(absolute),
    first: request.first?.map(absolute),
    tracer: tracing && placeProbe('vitest/trace.mjs', tracing.folder).replaceAll('\\', '/'),
  };
  const args = (named || !whole ? suite.command : whole).slice(programLength);
  const batch: Batch = (folder) => {
    writeFileSync(join(folder, 'plan.json'), JSON.stringify(plan));
    return {
      argv: [...node, placeProbe('vitest/run.mjs', folder), ...args, ...request.args],
      env: preloadingTracer(suite, request),
    };
  };
  return runBatches(suite, request, named?.length === 0 ? [] : [batch]);
}
