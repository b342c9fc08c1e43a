import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../../model/collections.ts';
import { childOf } from '../../model/paths.ts';
import { testId } from '../../model/result.ts';
import { type Suite, testsOf } from '../../model/suite.ts';
import { listed } from '../../model/wording.ts';
import { type Exit, endingOf, runAttached } from '../../system/process.ts';
import type { RunRequest, SuiteRun } from '../runner.ts';
import { placeProbe } from './ask.ts';
import { type Command, detailsOf } from './details.ts';
import { scriptEnv } from './environment.ts';
import { type ProbeEvent, readEvents, toResults, unfinished } from './events.ts';
import { narrows } from './options.ts';

/** One start of the runner, with its probe placed in `folder`. */
export type Batch = (folder: string) => { argv: string[]; env?: Record<string, string> };

/** Several packages may share the build step of their workspace's root. One signal stands for one run. */
const preparedBySignal = new WeakMap<AbortSignal, Map<string, Exit>>();

export async function runBatches(suite: Suite, request: RunRequest, batches: Batch[]): Promise<SuiteRun> {
  if (batches.length === 0) return { results: [], reportedFiles: [], status: 0 };
  const failure = await prepare(suite, request);
  if (failure) return failure;
  const events: ProbeEvent[][] = [];
  let status = 0;
  let incomplete: string | undefined;
  for (const [index, batch] of batches.entries()) {
    const folder = join(realpathSync(request.scratchDir), String(index));
    mkdirSync(folder);
    const { argv, env } = batch(folder);
    const exit = await start(suite, request, { argv, dir: suite.dir, env: { ...suite.env, ...env } });
    // Runners report paths under their real working folder.
    const own = readEvents(folder, realpathSync(request.root));
    const end = own.find((event) => event.kind === 'finished');
    const saidNothing = own.length === 0 && exit.status === 0 && narrows(request.args);
    if (!end && !saidNothing) incomplete ??= `${suite.runner} ${endingOf(exit)} before it finished`;
    incomplete ??= end?.stopped;
    status ||= exit.status;
    events.push(own);
  }
  const all = events.flat();
  const ended = all.flatMap((event) => (event.kind === 'ended' ? [event.file] : []));
  const runsPerFile = new Map<string, number>();
  for (const file of ended) runsPerFile.set(file, (runsPerFile.get(file) ?? 0) + 1);
  const reported = new Set([...ended, ...unfinished(all)]);
  const missing = (request.files ?? testsOf(suite)).filter((file) => !reported.has(file));
  const mergesFiles = all.some((event) => event.kind === 'finished' && event.mergesFiles);
  const isExcused = !incomplete && (mergesFiles || narrows(request.args));
  if (missing.length > 0 && !isExcused) incomplete ??= `${suite.runner} did not run ${listed(missing)}`;
  return {
    results: toResults(all),
    reportedFiles: unique([...reported, ...(isExcused ? missing : [])]).sort(),
    status,
    ...(request.tracing && { runsPerFile, wasBuilt: detailsOf(suite).before.length > 0 }),
    ...(incomplete && { incomplete }),
  };
}

/** Has Node load the tracer before anything else, which then takes itself out of the environment. */
export function preloadingTracer({ env }: Suite, { tracing }: RunRequest): Record<string, string> {
  if (!tracing) return {};
  const preload = `--require ${JSON.stringify(placeProbe('js/trace.cjs', tracing.folder))}`;
  const given = env.NODE_OPTIONS ?? process.env.NODE_OPTIONS;
  return { NODE_OPTIONS: given === undefined ? preload : `${preload} ${given}` };
}

/** For a command that no probe fits into. Its exit status is its one result. */
export async function runWhole(
  suite: Suite,
  request: RunRequest,
  name: string,
  args = request.args,
): Promise<SuiteRun> {
  const failure = await prepare(suite, request);
  if (failure) return failure;
  const argv = [...(detailsOf(suite).whole ?? suite.command), ...args];
  const began = performance.now();
  const exit = await start(suite, request, { argv, dir: suite.dir, env: suite.env });
  const file = childOf(suite.dir, 'package.json');
  const result = { id: testId(file, name), file, durationMs: performance.now() - began };
  const message = `\`${argv.join(' ')}\` ${endingOf(exit)}`;
  return {
    results: [
      exit.status === 0
        ? { ...result, outcome: 'passed' }
        : { ...result, outcome: exit.problem ? 'errored' : 'failed', message },
    ],
    reportedFiles: [],
    status: exit.status,
    ...(exit.problem && { incomplete: message }),
  };
}

async function prepare(suite: Suite, request: RunRequest): Promise<SuiteRun | undefined> {
  const prepared = preparedBySignal.get(request.signal) ?? new Map<string, Exit>();
  preparedBySignal.set(request.signal, prepared);
  const { before } = detailsOf(suite);
  for (const [index, step] of before.entries()) {
    const key = JSON.stringify([request.root, before.slice(0, index + 1)]);
    const exit = (step.dir !== suite.dir && prepared.get(key)) || (await start(suite, request, step));
    prepared.set(key, exit);
    if (exit.status === 0) continue;
    const incomplete = `\`${step.argv.join(' ')}\`, which the test script runs first, ${endingOf(exit)}`;
    return { results: [], reportedFiles: [], status: exit.status, incomplete };
  }
  return undefined;
}

function start(suite: Suite, { root, signal }: RunRequest, { argv, dir, env }: Command): Promise<Exit> {
  const given = { ...detailsOf(suite).packageEnv, ...env };
  return runAttached({ argv, cwd: join(root, dir), env: scriptEnv(root, dir, given), signal });
}
