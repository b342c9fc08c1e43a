// The scratch copy, with the means to run trials in it.
import { delimiter } from 'node:path';
import { createRelocator } from '../../audit/copy-files.ts';
import { ScratchCopy } from '../../audit/scratch-copy.ts';
import { findTargets, type Targets } from '../../audit/targets.ts';
import {
  failuresIn,
  type TimedTrial,
  type Trial,
  type TrialRequest,
  type TrialSetting,
} from '../../audit/trial.ts';
import { languageOf } from '../../languages/index.ts';
import type { Language } from '../../languages/language.ts';
import { type ErrorCode, ThresherError } from '../../model/errors.ts';
import type { Suite } from '../../model/suite.ts';
import { grouped } from '../../model/wording.ts';
import { runnerOf } from '../../runners/index.ts';
import { TRIAL_PROGRAM } from '../../system/bundle.ts';
import { capture } from '../../system/process.ts';
import { checkRunnable, makePlan } from '../select/plan.ts';
import type { Workspace } from '../workspace.ts';

export interface LabRequest extends TrialSetting {
  /** Seconds for each run of tests. */
  timeout?: number;
  /** Gains a line for each step of the audit. */
  log(line: string): void;
  /** Another build's trial program. */
  program?: string;
}

export interface Lab {
  workspace: Workspace;
  copy: ScratchCopy;
  targets: Targets;
  /** Laid over this process's variables, for whatever starts in the copy. */
  env: Record<string, string | undefined>;
  warnings: string[];
  log(line: string): void;
  trial(request: TrialRequest): Promise<TimedTrial>;
}

const OUTPUT_KEPT = 2000;

export async function inLab<Value>(
  request: LabRequest,
  workspace: Workspace,
  use: (lab: Lab) => Promise<Value>,
): Promise<Value> {
  const { args, trace, selector, timeout, log, program = TRIAL_PROGRAM } = request;
  const { repository, signal, progress } = workspace;
  const plan = await makePlan({ all: true, args }, workspace);
  checkRunnable(plan);
  const suites = plan.selection.suites.map(({ suite }) => suite);
  const copy = await ScratchCopy.of(repository, (copied) => {
    if (signal.aborted) throw new ThresherError('interrupted', 'Interrupted.');
    progress(`copying the repository (${grouped(copied)} files so far)`);
  });
  const env = variablesFor(copy, repository.root, suites);

  const trial = async (asked: TrialRequest): Promise<TimedTrial> => {
    const limitMs = timeout === undefined ? asked.limitMs : timeout * 1000;
    const input = JSON.stringify({ ...asked, limitMs, args, trace, selector, config: plan.survey.head });
    const began = performance.now();
    const { stdout, stderr, status } = await capture(
      { argv: [process.execPath, program], cwd: copy.root, env, signal },
      input,
    );
    const [ms, output] = [performance.now() - began, stderr.slice(-OUTPUT_KEPT).trim()];
    copy.noteRun();
    if (status !== 0) throw new ThresherError('audit_failed', `Thresher failed in the copy: ${output}`);
    const answer: Trial | { error: { code: ErrorCode; message: string } } = JSON.parse(stdout.toString());
    if ('error' in answer) throw new ThresherError(answer.error.code, answer.error.message);
    return { ...answer, ms, output };
  };
  try {
    return await use({
      workspace,
      copy,
      targets: findTargets(suites),
      env,
      warnings: plan.warnings,
      log,
      trial,
    });
  } finally {
    copy.remove();
  }
}

function variablesFor(copy: ScratchCopy, root: string, suites: readonly Suite[]): Lab['env'] {
  const relocate = createRelocator(root, copy.root);
  const env: Lab['env'] = {};
  // Thresher's own variables would lead the copy to the user's store.
  for (const [name, value = ''] of Object.entries(process.env))
    env[name] = name.startsWith('THRESHER_') ? undefined : relocate(value);
  for (const suite of suites) {
    for (const [name, value] of Object.entries(
      runnerOf(suite).variablesForCopy?.(suite, root, copy.root) ?? {},
    ))
      env[name] = name.endsWith('PATH') && env[name] ? env[name] + delimiter + value : value;
  }
  return env;
}

/** A fault that hangs must end, and a slow moment must not look like one. */
export function limitAfter({ ms }: TimedTrial): number {
  return 3 * ms + 10_000;
}

export function checkSomePass(trial: TimedTrial, where: string): void {
  if (trial.results.some(({ outcome }) => outcome === 'passed')) return;
  const why = trial.timedOut
    ? 'They did not end within --timeout.'
    : `The runner's last words: ${trial.output}`;
  throw new ThresherError('audit_failed', `No test passes ${where}, so there is nothing to audit. ${why}`);
}

/** With every source broken, tests that still pass have imported them from somewhere else. */
export async function checkImportsCopy({ copy, targets, trial }: Lab, baseline: TimedTrial): Promise<void> {
  const sources = (await copy.plainFiles()).filter(targets.isSource);
  const central = sources.filter((path) => !targets.isSideline(path));
  const broken = new Map<string, string>();
  for (const path of central.length > 0 ? central : sources) {
    const maker = await (languageOf(path) as Language).faultMaker();
    broken.set(path, maker.failingAtLoad(copy.read(path)?.toString() ?? ''));
  }
  if (broken.size === 0)
    throw new ThresherError(
      'audit_failed',
      'No source was found outside the tests, so there is nothing to audit.',
    );
  await copy.write(broken);
  const known = new Set(failuresIn(baseline).map(({ id }) => id));
  const run = await trial({ tests: 'all', stopAfter: known.size + 1, limitMs: limitAfter(baseline) });
  await copy.reset();
  // A build that already failed in its last module gives no new failure when it fails in its first.
  const nonePasses = run.results.every(({ outcome }) => outcome !== 'passed');
  if (nonePasses || failuresIn(run).some(({ id }) => !known.has(id))) return;
  throw new ThresherError(
    'audit_failed',
    'The tests do not import the sources in the scratch copy: they pass with all of those broken. If the project is installed, install it as editable (`pip install -e .`). If it is built, have the test script build it.',
  );
}
