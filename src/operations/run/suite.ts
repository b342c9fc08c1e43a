// Runs one suite under its tracer, and holds what it reported against what it was asked for.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { EXIT, messageOf } from '../../model/errors.ts';
import { isFailure, type TestName, type TestResult } from '../../model/result.ts';
import { filesToRun, type SuiteSelection } from '../../model/selection.ts';
import { suiteLabel } from '../../model/suite.ts';
import { counted, listed } from '../../model/wording.ts';
import { runnerOf } from '../../runners/index.ts';
import type { SuiteRun } from '../../runners/runner.ts';
import type { NewRecording } from '../../store/store.ts';
import { withWays } from '../../triage/leads.ts';
import type { ChoiceRequest } from '../select/choose.ts';
import { makeRecording, prepareTracing, type TracedRun } from '../traces/save.ts';

export interface RunContext extends Pick<TracedRun, 'survey' | 'origin'> {
  request: ChoiceRequest & { failFast?: boolean };
  /** Gains the warnings that do not make the run incomplete. */
  notes: string[];
}

export interface CheckedRun extends Pick<SuiteRun, 'results' | 'status'> {
  wholeFiles: string[];
  /** What keeps it from being complete. */
  shortfalls: string[];
  recording?: NewRecording;
}

export async function runSuite(
  { survey, origin, request, notes }: RunContext,
  part: SuiteSelection,
  only?: readonly TestName[],
): Promise<CheckedRun> {
  const { suite, parts } = part;
  const { args = [], failFast } = request;
  const runner = runnerOf(suite);
  const { repository, signal } = survey;
  if (suite.unavailable)
    return {
      results: [],
      status: EXIT.noCommand,
      wholeFiles: [],
      shortfalls: [`${suiteLabel(suite)} did not run.`],
    };
  const scratchDir = realpathSync(mkdtempSync(join(tmpdir(), 'thresher-')));
  try {
    const noteLoss = (error: unknown): undefined =>
      void notes.push(`The traces of ${suiteLabel(suite)} were not kept: ${messageOf(error)}.`);
    const folder = join(scratchDir, 'trace');
    const traced =
      request.trace === false
        ? undefined
        : await prepareTracing(survey, suite, request, folder).catch(noteLoss);
    const run = await runner.run(suite, {
      root: repository.root,
      files: filesToRun(part),
      parts,
      first: part.first,
      only,
      builds: part.builds,
      checkout: survey.checkout,
      sources: survey.sources,
      tracing: traced?.tracing,
      args: [...((failFast && runner.stopAfter?.(1)) || []), ...args],
      scratchDir,
      signal,
    });
    const recording =
      traced && (await makeRecording({ survey, origin, key: traced.key, part, folder, run }).catch(noteLoss));
    const checked = check(part, run, args.length > 0 || only !== undefined);
    return { ...checked, results: withWays(checked.results, survey.checkout), recording };
  } finally {
    rmSync(scratchDir, { recursive: true, force: true });
  }
}

/** Exit 0 proves nothing: a runner that is given a path it does not know may run nothing and succeed. */
function check(
  { suite, selected, parts }: SuiteSelection,
  run: SuiteRun,
  hasOwnArguments: boolean,
): CheckedRun {
  const { results, status, incomplete, reportedFiles } = run;
  const label = suiteLabel(suite);
  const reported = new Set(reportedFiles);
  const missing = [...selected.keys()].filter((file) => !reported.has(file));
  const shortfalls: string[] = [];
  if (incomplete) shortfalls.push(`${label} did not finish: ${incomplete}.`);
  else if (missing.length > 0)
    shortfalls.push(
      `${label} reported nothing for ${counted(missing.length, 'selected file')}: ${listed(missing)}.`,
    );
  else if (status !== 0 && !results.some(({ outcome }) => isFailure(outcome)))
    shortfalls.push(`${label} exited with ${status}, though no test failed.`);

  // The user's own arguments may well be a filter.
  const unrun = status === 0 && !hasOwnArguments ? missing : [];
  const message = `${label} succeeded without running this file`;
  const errors = unrun.map(
    (file): TestResult => ({ id: file, file, outcome: 'errored', durationMs: 0, message }),
  );
  const wholeFiles = hasOwnArguments || incomplete ? [] : reportedFiles.filter((file) => !parts.has(file));
  return {
    results: [...results, ...errors],
    status: incomplete && status === 0 ? 1 : status,
    wholeFiles,
    shortfalls,
  };
}
