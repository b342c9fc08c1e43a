import { pathToFileURL } from 'node:url';
import type { Suite } from '../../model/suite.ts';
import { splitWords } from '../../system/shell-words.ts';
import { placeProbe } from '../js/ask.ts';
import { detailsOf, filesToName } from '../js/details.ts';
import { type Batch, preloadingTracer, runBatches, runWhole } from '../js/run.ts';
import type { RunRequest, SuiteRun } from '../runner.ts';
import { splitArguments } from './arguments.ts';
import { batchesOf, defaultReporter, type NodeDetails, partialCommand } from './commands.ts';

/** Stands in for the reporter options while the command line is measured. */
const ROOM_FOR_REPORTERS = ' '.repeat(500);

export function run(suite: Suite, request: RunRequest): Promise<SuiteRun> {
  const { whole = [], targetCount } = detailsOf<NodeDetails>(suite);
  if (targetCount === undefined) return runWhole(suite, request, 'node --test');
  const named = filesToName(suite, request.files);
  const user = splitArguments(request.args);
  const end = whole.length - targetCount;
  const own = named ? partialCommand(suite) : whole.slice(0, end);
  const command = [...own, ...user.options];
  const tails = named ? batchesOf(suite, [...command, ROOM_FOR_REPORTERS], named) : [whole.slice(end)];
  const batches = tails.map(
    (tail, index): Batch =>
      (folder) => ({
        argv: [
          ...command,
          ...defaultReporter([
            ...splitWords(suite.env.NODE_OPTIONS ?? process.env.NODE_OPTIONS ?? ''),
            ...command,
          ]),
          `--test-reporter=${pathToFileURL(placeProbe('node/results.mjs', folder))}`,
          '--test-reporter-destination=stdout',
          ...tail,
          ...(index === 0 ? user.targets : []),
        ],
        env: preloadingTracer(suite, request),
      }),
  );
  return runBatches(suite, request, batches);
}
