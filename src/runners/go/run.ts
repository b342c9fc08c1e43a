import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../../model/collections.ts';
import { parentOf } from '../../model/paths.ts';
import { type Suite, testsOf } from '../../model/suite.ts';
import { listed } from '../../model/wording.ts';
import { writeOutput } from '../../system/output.ts';
import { endingOf, runReading } from '../../system/process.ts';
import type { RunRequest, SuiteRun } from '../runner.ts';
import { commands, partsFor } from './commands.ts';
import { flagsOf } from './details.ts';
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
  const stopped = flagsOf(suite, request.args).get('failfast') === 'true' && ending.status !== 0;
  return {
    results: events.results(files),
    reportedFiles: files.filter((file) => events.outcomeOf(parentOf(file)) !== undefined),
    status: ending.status,
    incomplete:
      ending.problem ??
      (cut.length > 0
        ? `the tests of ${listed(cut)} crashed or timed out`
        : stopped
          ? 'it stopped at a failure'
          : undefined),
  };
}

async function start(
  suite: Suite,
  { root, files, parts, builds, args, signal }: RunRequest,
  overlay: Overlay | undefined,
): Promise<{ events: Events; status: number; problem?: string }> {
  const events = new Events(suite, flagsOf(suite, args).get('v') === 'true', writeOutput);
  const end = args.findIndex((word) => /^--?args$/.test(word));
  const [ours, theirs] = end < 0 ? [args, []] : [args.slice(0, end), args.slice(end)];
  let [status, problem]: [number, string | undefined] = [0, undefined];
  for (const command of commands(suite, files, parts, builds)) {
    // A start that only builds may be answered from Go's cache, which sets the hook that the probe would take.
    const env = { ...suite.env, ...(command.includes('-count=1') && overlay?.env) };
    const argv = [...command, '-json', ...ours, ...(overlay?.flags ?? []), ...theirs];
    const exit = await runReading({ argv, cwd: join(root, suite.dir), env, signal }, events.add);
    status ||= exit.status;
    if (exit.problem) problem ??= `\`${command[0]}\` ${endingOf(exit)}`;
  }
  return { events, status, problem };
}

/** Tells a fault of the tracer's from one in the code. */
async function buildsPlainly(suite: Suite, request: RunRequest, { unbuilt }: Events): Promise<boolean> {
  const builds = [...unbuilt].map((folder) => join(folder, 'any.go').replaceAll('\\', '/'));
  const events = new Events(suite, false, () => {});
  for (const command of commands(suite, [], undefined, builds)) {
    const { root, args, signal } = request;
    await runReading(
      { argv: [...command, '-json', ...args], cwd: join(root, suite.dir), env: suite.env, signal },
      events.add,
    );
  }
  return events.unbuilt.size < unbuilt.size;
}
