import { copyFileSync, realpathSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { unique } from '../../model/collections.ts';
import { nameInId } from '../../model/result.ts';
import { functionOf, type Part } from '../../model/selection.ts';
import { type Suite, testsOf } from '../../model/suite.ts';
import { probePath } from '../../system/bundle.ts';
import { runAttached } from '../../system/process.ts';
import type { RunRequest, SuiteRun } from '../runner.ts';
import { parseArguments, pathOfTarget } from './arguments.ts';
import { detailsOf } from './details.ts';
import { readEventLogs } from './events.ts';
import { pythonIn } from './installation.ts';
import { summarise } from './summary.ts';
import { placeTracer } from './tracing.ts';
import { locate } from './tree.ts';

export const NO_TESTS_COLLECTED = 5;
const PROBE = 'thresher_probe';

export async function run(suite: Suite, request: RunRequest): Promise<SuiteRun> {
  const {
    files,
    parts = new Map<string, Part>(),
    first = [],
    only,
    tracing,
    args,
    scratchDir,
    signal,
  } = request;
  const { targets, innerProjectOptions, inactiveEnvironment } = detailsOf(suite);
  // pytest reports paths under its real working folder.
  const root = realpathSync(request.root);
  const known = testsOf(suite);
  const user = parseArguments(args);
  const named = locate(root, suite.dir, [...user.targets, ...user.unclear].map(pathOfTarget));
  const wanted = new Set([...(files ?? known), ...named]);
  const env = { ...suite.env, ...activation(inactiveEnvironment) };
  const pythonPath = env.PYTHONPATH ?? process.env.PYTHONPATH;

  // From the scratch folder, the probe leaves no bytecode behind and needs no variable to find its plan.
  copyFileSync(probePath(`pytest/${PROBE}.py`), join(scratchDir, `${PROBE}.py`));
  const skip = known.filter((test) => !wanted.has(test)).map((test) => join(root, test));
  const partial = [...parts].filter(([file]) => !named.includes(file));
  const plan = {
    skip,
    skip_tests: Object.fromEntries(partial.map(([file, part]) => [join(root, file), namesToSkip(part)])),
    first: first.map((file) => join(root, file)),
    only: only?.map(({ id, file = '' }) => [join(root, file), nameInId(id, file)]) ?? null,
    trace: tracing ? placeTracer(tracing) : null,
    python_path: pythonPath ?? null,
  };
  writeFileSync(join(scratchDir, 'plan.json'), JSON.stringify(plan));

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

/** A function of which nothing is selected is skipped by name, since its ids may be others in this run. */
export function namesToSkip({ selected, skipped, isLiteral }: Part): string[] {
  if (isLiteral) return [...skipped.keys()];
  const running = new Set([...selected.keys()].map(functionOf));
  return unique([...skipped.keys()].map((name) => (running.has(functionOf(name)) ? name : functionOf(name))));
}

/** Tests that start `python` or the project's own scripts expect them on PATH. */
function activation(prefix: string | undefined): Record<string, string> {
  const python = prefix && pythonIn(prefix);
  if (!prefix || !python) return {};
  return { VIRTUAL_ENV: prefix, PATH: dirname(python) + delimiter + (process.env.PATH ?? '') };
}
