import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../../model/collections.ts';
import { childOf, parentOf } from '../../model/paths.ts';
import { type Suite, testsOf } from '../../model/suite.ts';
import { listed } from '../../model/wording.ts';
import { writeOutput } from '../../system/output.ts';
import { endingOf, runReading } from '../../system/process.ts';
import type { RunRequest, SuiteRun } from '../runner.ts';
import { commands, partsFor, UNCACHED } from './commands.ts';
import { flagsOf, startOfTestArguments } from './details.ts';
import { Events } from './events.ts';
import { layOverlay, type Overlay } from './overlay.ts';
import { writeTraces } from './traces.ts';

export async function run(suite: Suite, given: RunRequest): Promise<SuiteRun> {
  const parts = given.only ? partsFor(suite, given.only) : given.parts;
  const request = { ...given, parts, root: realpathSync(given.root) };
  if (given.only) request.files ??= testsOf(suite);
  const { files = testsOf(suite), tracing, root } = request;
  const overlay = tracing && layOverlay(suite, request, tracing, files);
  let { events, ...ending } = await start(suite, request, overlay);
  if (tracing && overlay && events.unbuilt.size === 0) writeTraces(suite, root, tracing, overlay, events);
  else if (overlay && (await buildsPlainly(suite, request, events))) {
    writeOutput('The tests do not build with the tracer, so they run without it.\n');
    ({ events, ...ending } = await start(suite, request, undefined));
  }
  const folders = unique(files.map(parentOf));
  const cut = folders.filter((folder) => events.wasCutShort(folder)).map((folder) => folder || '.');
  let incomplete = ending.problem;
  if (cut.length > 0) incomplete ??= `the tests of ${listed(cut)} crashed or timed out`;
  if (ending.status !== 0 && flagsOf(suite, request.args).get('failfast') === 'true')
    incomplete ??= 'it stopped at a failure';
  return {
    results: events.results(files),
    reportedFiles: files.filter((file) => events.outcomeOf(parentOf(file)) !== undefined),
    status: ending.status,
    incomplete,
  };
}

async function start(
  suite: Suite,
  { root, files, parts, builds, args, signal }: RunRequest,
  overlay: Overlay | undefined,
): Promise<{ events: Events; status: number; problem?: string }> {
  const events = new Events(suite, flagsOf(suite, args).get('v') === 'true', writeOutput);
  let [status, problem]: [number, string | undefined] = [0, undefined];
  for (const command of commands(suite, files, parts, builds)) {
    // A start that only builds may be answered from Go's cache, which sets the hook that the probe would take.
    const env = { ...suite.env, ...(command.includes(UNCACHED) && overlay?.env) };
    const argv = argvOf(command, args, overlay?.flags);
    const exit = await runReading({ argv, cwd: join(root, suite.dir), env, signal }, events.add);
    status ||= exit.status;
    if (exit.problem) problem ??= `\`${command[0]}\` ${endingOf(exit)}`;
  }
  return { events, status, problem };
}

/** Whatever follows `-args`, in the command or among the user's arguments, must stay last. */
function argvOf(
  command: readonly string[],
  args: readonly string[],
  flags: readonly string[] = [],
): string[] {
  const end = startOfTestArguments(args);
  const forTests = args.slice(startOfTestArguments(command) < command.length ? end + 1 : end);
  const forGo = ['-json', ...args.slice(0, end), ...flags];
  return [...command.toSpliced(startOfTestArguments(command), 0, ...forGo), ...forTests];
}

/** Tells a fault of the tracer's from one in the code. */
async function buildsPlainly(suite: Suite, request: RunRequest, { unbuilt }: Events): Promise<boolean> {
  const builds = [...unbuilt].map((folder) => childOf(folder, 'any.go'));
  const events = new Events(suite, false, () => {});
  for (const command of commands(suite, [], undefined, builds)) {
    const { root, args, signal } = request;
    await runReading(
      { argv: argvOf(command, args), cwd: join(root, suite.dir), env: suite.env, signal },
      events.add,
    );
  }
  return events.unbuilt.size < unbuilt.size;
}
