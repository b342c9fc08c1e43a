import { copyFileSync, realpathSync, writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { Suite } from '../../model/suite.ts';
import { probePath } from '../../system/bundle.ts';
import { placeProbe } from '../js/ask.ts';
import { detailsOf, filesToName } from '../js/details.ts';
import { type Batch, preloadingTracer, runBatches } from '../js/run.ts';
import type { RunRequest, SuiteRun } from '../runner.ts';
import { batchesOf, type JestDetails, partialCommand } from './commands.ts';

/** Stands in for the reporter options while the command line is measured. */
const ROOM_FOR_REPORTERS = ' '.repeat(1500);

export function run(suite: Suite, request: RunRequest): Promise<SuiteRun> {
  const named = filesToName(suite, request.files);
  const command = [...(named ? partialCommand(suite) : (detailsOf(suite).whole ?? [])), ...request.args];
  if (named && !command.some((arg) => /^--pass-?with-?no-?tests/i.test(arg)))
    command.push('--passWithNoTests');
  const tails = named ? batchesOf(suite, [...command, ROOM_FOR_REPORTERS], named) : [[]];
  const batches = tails.map(
    (tail): Batch =>
      (folder) => {
        const reporters = [...usersReporters(suite, command, folder), placeProbe('jest/results.cjs', folder)];
        return {
          argv: [
            ...command,
            ...ordering(suite, request, folder),
            ...reporters.map((reporter) => `--reporters=${reporter}`),
            ...tail,
          ],
          env: preloadingTracer(suite, request),
        };
      },
  );
  return runBatches(suite, request, batches);
}

/** `--reporters` replaces those of the config, and has no way to give them their options. */
function usersReporters(suite: Suite, command: readonly string[], folder: string): string[] {
  if (command.some((arg) => /^--reporters(?:=|$)/.test(arg))) return [];
  const { reporters = [['default', {}]] } = detailsOf<JestDetails>(suite);
  return reporters.map(([name, options], index) => {
    if (!isAbsolute(name) || Object.keys(options).length === 0) return name;
    const path = join(folder, `reporter-${index}.cjs`);
    copyFileSync(probePath('jest/with-options.cjs'), path);
    writeFileSync(`${path}.json`, JSON.stringify([name, options]));
    return path;
  });
}

function ordering(suite: Suite, { root, first = [], args }: RunRequest, folder: string): string[] {
  const { sequencer } = detailsOf<JestDetails>(suite);
  if (!sequencer || first.length === 0 || args.some((arg) => /^--test-?sequencer/i.test(arg))) return [];
  const [probe, realRoot] = [placeProbe('jest/order.cjs', folder), realpathSync(root)];
  writeFileSync(`${probe}.json`, JSON.stringify([sequencer, first.map((file) => join(realRoot, file))]));
  return [`--testSequencer=${probe}`];
}
