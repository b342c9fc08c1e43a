// What a run under Maven and one under Gradle have in common.
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { isFailure } from '../../model/result.ts';
import { type Suite, testsOf } from '../../model/suite.ts';
import { writeOutput } from '../../system/output.ts';
import { endingOf, runReading } from '../../system/process.ts';
import type { RunRequest, SuiteRun } from '../runner.ts';
import { type Agent, placeAgent } from './agent.ts';
import { Classes } from './classes.ts';
import { detailsOf } from './details.ts';
import { listReports, readResults } from './results.ts';
import { writeTraces } from './traces.ts';

export interface Start {
  argv: string[];
  env?: Record<string, string>;
  /** Says what a line of the tool's output shows that neither its status nor its reports may. */
  judge(line: string): 'failed' | 'stopped' | undefined;
}

/**
 * The tool is told which classes to leave out, never which to run. So a selected file that reports nothing would report
 * nothing in a plain run either.
 */
export async function runBuild(
  suite: Suite,
  given: RunRequest,
  prepare: (agent: Agent | undefined) => Start,
): Promise<SuiteRun> {
  const request = { ...given, root: realpathSync(given.root) };
  const { root, files = testsOf(suite), tracing, sources, signal } = request;
  const { modules } = detailsOf(suite);
  const agent =
    tracing && suite.build && files.length > 0 ? await placeAgent(suite, request, tracing) : undefined;
  const { argv, env, judge } = prepare(agent);
  const before = listReports(root, modules);
  const seen = new Set<ReturnType<Start['judge']>>();
  const exit = await runReading(
    { argv, cwd: join(root, suite.dir), env: { ...suite.env, ...env }, signal },
    (line) => {
      writeOutput(`${line}\n`);
      seen.add(judge(line));
    },
  );
  const classes = new Classes(suite, sources);
  const { results, damage } = await readResults(before, listReports(root, modules), classes);
  const hasFailures = results.some(({ outcome }) => isFailure(outcome));
  const hasStopped = seen.has('stopped') || (exit.status !== 0 && !(seen.has('failed') && hasFailures));
  const ending = exit.status === 0 ? 'lost a JVM that was running tests' : endingOf(exit);
  const incomplete = hasStopped
    ? `\`${suite.command[0]}\` ${ending} before all of its tests had run`
    : damage;
  if (tracing && agent && !damage) writeTraces(suite, request, tracing, agent.logs, classes);
  return {
    results,
    reportedFiles: incomplete ? [] : [...files],
    status: exit.status || Number(hasFailures || seen.has('failed')),
    incomplete,
  };
}

/** The classes of the tests that are not asked for. */
export function skippedClasses(
  suite: Suite,
  files: readonly string[] | undefined,
): { dir: string; name: string }[] {
  const asked = new Set(files);
  return Object.entries(detailsOf(suite).tests).flatMap(([file, { dir, classes }]) =>
    files === undefined || asked.has(file) ? [] : classes.map((name) => ({ dir, name })),
  );
}
