import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { escapeRegExp } from '../../model/patterns.ts';
import type { Suite } from '../../model/suite.ts';
import { placeProbe } from '../js/ask.ts';
import { detailsOf, filesToName } from '../js/details.ts';
import { type Batch, runBatches } from '../js/run.ts';
import type { RunRequest, SuiteRun } from '../runner.ts';
import { withFilters } from './commands.ts';

export function run(suite: Suite, request: RunRequest): Promise<SuiteRun> {
  const root = realpathSync(request.root);
  const filters = filesToName(suite, request.files)?.map((file) => `^${escapeRegExp(join(root, file))}$`);
  const commands = filters
    ? withFilters(suite, filters, ['--pass-with-no-tests', ...request.args])
    : [[...(detailsOf(suite).whole ?? []), ...request.args]];
  // Unlike --reporter, the variable adds to the reporters of the config.
  const batches = commands.map(
    (argv): Batch =>
      (folder) => ({
        argv,
        env: { PW_TEST_REPORTER: placeProbe('playwright/results.cjs', folder) },
      }),
  );
  return runBatches(suite, request, batches);
}
