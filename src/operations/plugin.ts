// The two things that a runner's plugin asks: what to leave out, and what to make of the results.

import { ThresherError } from '../model/errors.ts';
import { countSkippedTests } from '../model/selection.ts';
import { counted, grouped } from '../model/wording.ts';
import { RUNNERS } from '../runners/index.ts';
import type { Plugging } from '../runners/runner.ts';
import { type RecordReport, recordRun } from './record/index.ts';
import { runOfResults } from './record/read-reports.ts';
import { makePlan } from './select/plan.ts';
import { type Skips, skipsOf } from './select/skip-list.ts';
import { takeSurvey } from './survey.ts';
import { fromRoot, type Workspace } from './workspace.ts';

export interface PluginRequest {
  runner: string;
  /** The plugin's scratch folder. */
  folder: string;
  /** Those of the user's own command. */
  args: readonly string[];
  variant?: string;
}

/** Puts the probes in the folder, with what they are to leave out, and says why. */
export async function planForPlugin(request: PluginRequest, workspace: Workspace): Promise<string[]> {
  const plugging = await pluggingOf(request);
  const { skips = { files: [], parts: new Map() }, notes } = await chooseSkips(plugging, request, workspace);
  plugging.prepare(request.folder, workspace.repository.root, skips);
  return notes;
}

async function chooseSkips(
  plugging: Plugging,
  { runner, args: given, variant }: PluginRequest,
  workspace: Workspace,
): Promise<{ skips?: Skips; notes: string[] }> {
  const isHere = (suite: { runner: string; dir: string }): boolean =>
    suite.runner === runner && suite.dir === fromRoot(workspace);
  const { suites } = await takeSurvey({ variant }, workspace);
  const [args] = suites.filter(isHere).flatMap((suite) => {
    const added = plugging.addedArguments(suite, given);
    return added ? [added] : [];
  });
  if (!args)
    return {
      notes: [
        `Every test runs, because the command chooses its own, or is no ${runner} command that \`thresher doctor\` lists for this folder.`,
      ],
    };

  const { selection, warnings } = await makePlan({ args, variant, reuse: false }, workspace);
  const own = selection.suites.filter(({ suite }) => isHere(suite));
  const whole = selection.mode === 'full' ? selection.reason : own.find(({ whole }) => whole)?.whole;
  if (whole) return { notes: [...warnings, `Every test runs, because ${whole}.`] };
  // A file that the command names was asked for.
  const named = new Set(args.map((arg) => fromRoot(workspace, arg.replace(/::.*|:\d+$/s, ''))));
  const { files, parts } = skipsOf(own);
  const skips = {
    files: files.filter((file) => !named.has(file)),
    parts: new Map([...parts].filter(([file]) => !named.has(file))),
  };
  const tests = countSkippedTests([skips]);
  const more = tests > 0 ? ` and ${grouped(tests)} more of the tests` : '';
  const note = `Leaving out ${counted(skips.files.length, 'test file')}${more}, which the change cannot affect.`;
  return { skips, notes: [...warnings, note] };
}

/** Undefined where no test ran. */
export async function recordForPlugin(
  request: PluginRequest,
  workspace: Workspace,
): Promise<(RecordReport & { excused: boolean }) | undefined> {
  const { results, incomplete } = (await pluggingOf(request)).read(request.folder, workspace.repository.root);
  if (results.length === 0) return undefined;
  const asked = { variant: request.variant, respectQuarantine: true };
  const reported = await runOfResults(results, asked, workspace);
  if (incomplete) reported.run.problems = [{ suite: request.runner, message: `${incomplete}.` }];
  const recording = await recordRun(reported, asked, workspace);
  const { verdicts } = recording;
  return {
    ...recording,
    excused: !incomplete && verdicts.length > 0 && verdicts.every(({ quarantined }) => quarantined),
  };
}

async function pluggingOf({ runner }: PluginRequest): Promise<Plugging> {
  const plugging = await RUNNERS.find(({ name }) => name === runner)?.plugging?.();
  if (plugging) return plugging;
  throw new ThresherError('usage', `There is no plugin for "${runner}".`);
}
