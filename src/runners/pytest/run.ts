import { realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { nameInId } from '../../model/result.ts';
import type { Part } from '../../model/selection.ts';
import { type Suite, testsOf } from '../../model/suite.ts';
import { runAttached } from '../../system/process.ts';
import type { RunRequest, SuiteRun } from '../runner.ts';
import { parseArguments, pathOfTarget } from './arguments.ts';
import { detailsOf } from './details.ts';
import { readEventLogs } from './events.ts';
import { pythonIn } from './installation.ts';
import { PROBE, placeProbe } from './probe.ts';
import { summarise } from './summary.ts';
import { placeTracer } from './tracing.ts';
import { locate } from './tree.ts';

export const NO_TESTS_COLLECTED = 5;

export async function run(suite: Suite, request: RunRequest): Promise<SuiteRun> {
  const { files, parts = new Map<string, Part>(), first, only, tracing, args, scratchDir, signal } = request;
  const { targets, innerProjectOptions, inactiveEnvironment } = detailsOf(suite);
  // pytest reports paths under its real working folder.
  const root = realpathSync(request.root);
  const known = testsOf(suite);
  const user = parseArguments(args);
  const named = locate(root, suite.dir, [...user.targets, ...user.unclear].map(pathOfTarget));
  const wanted = new Set([...(files ?? known), ...named]);
  const env = { ...suite.env, ...activation(inactiveEnvironment) };
  const pythonPath = env.PYTHONPATH ?? process.env.PYTHONPATH;

  placeProbe(scratchDir, root, {
    skip: known.filter((test) => !wanted.has(test)),
    parts: [...parts].filter(([file]) => !named.includes(file)),
    first,
    only: only?.map(({ id, file = '' }) => [file, nameInId(id, file)]),
    trace: tracing && placeTracer(tracing),
    pythonPath,
  });

  const exit = await runAttached({
    argv: [
      ...suite.command,
      ...['-p', PROBE, '--continue-on-collection-errors'],
      ...innerProjectOptions,
      ...(user.targets.length > 0 ? [] : targets),
      ...args,
    ],
    cwd: join(root, suite.dir),
    env: { ...env, PYTHONPATH: pythonPath ? pythonPath + delimiter + scratchDir : scratchDir },
    signal,
  });
  const status = exit.status === NO_TESTS_COLLECTED && (files ?? only) !== undefined ? 0 : exit.status;
  return { ...summarise(readEventLogs(scratchDir, root), files ?? known, exit), status };
}

/** Tests that start `python` or the project's own scripts expect them on PATH. */
function activation(prefix: string | undefined): Record<string, string> {
  const python = prefix && pythonIn(prefix);
  if (!prefix || !python) return {};
  return { VIRTUAL_ENV: prefix, PATH: dirname(python) + delimiter + (process.env.PATH ?? '') };
}
