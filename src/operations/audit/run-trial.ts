// Runs in a process of its own, with the copy as its repository. Its time is then what a user would wait.
import type { Trial, TrialRequest, TrialSetting } from '../../audit/trial.ts';
import type { LoadedConfig } from '../../config/load.ts';
import { isFailure, numberRepeats, testId } from '../../model/result.ts';
import { needsRunning, type Selection, type SuiteSelection } from '../../model/selection.ts';
import { suiteLabel } from '../../model/suite.ts';
import { movedFiles } from '../../risk/sequence.ts';
import { runnerOf } from '../../runners/index.ts';
import { runGiven } from '../run/given.ts';
import { runSchedule } from '../run/index.ts';
import { type CheckedRun, runSuite } from '../run/suite.ts';
import { fromPlan } from '../schedule/basis.ts';
import { shape } from '../schedule/index.ts';
import { checkRunnable, makePlan, type Plan } from '../select/plan.ts';
import type { Workspace } from '../workspace.ts';
import { askSelector } from './other-selector.ts';

/** The config is today's, which old commits may lack. */
type Request = TrialRequest & TrialSetting & { config: LoadedConfig };

export async function runTrial(request: Request, workspace: Workspace): Promise<Trial> {
  const { tests, records, args, trace, limitMs, budgetMs, keepsToBudget } = request;
  // The limit is kept here, so that a run which hangs ends even if the audit has been killed.
  const limit = limitMs === undefined ? undefined : AbortSignal.timeout(Math.ceil(limitMs));
  const signal = AbortSignal.any([workspace.signal, ...(limit ? [limit] : [])]);
  const plan = await planFor(request, workspace);
  plan.survey.signal = signal;
  checkRunnable(plan);
  // A run of every test is what the others are held against, so it keeps the runners' own order.
  const order = tests === 'all' || request.keepsOrder ? 'path' : 'risk';
  const shaping = { args, trace, order, budget: budgetMs } as const;
  const groundwork = await fromPlan(plan, shaping);
  const unlimited = shape({ ...groundwork, basis: { ...groundwork.basis, budgetMs: undefined } }, shaping);
  const budgeted = budgetMs === undefined ? unlimited : shape(groundwork, shaping);
  const schedule = keepsToBudget ? budgeted : unlimited;
  const needed = schedule.selection.suites.filter(needsRunning);
  const overBudget = budgeted.leftOut.flatMap(({ units }) =>
    units.map(({ file, name = '' }) => [testId(file, name), true]),
  );
  const choices = {
    ...choicesIn(plan.selection),
    order: needed.flatMap(({ first = [] }) => first),
    isReordered: movedFiles(schedule.selection) !== undefined,
    overBudget: Object.fromEntries(overBudget),
  };
  try {
    if (tests !== 'all' && 'given' in tests) {
      const { results, shortfalls } = await runGiven(plan.survey, tests.given, () => args);
      const run = { results, status: shortfalls.length };
      return {
        ...choices,
        selected: {},
        skipped: {},
        results: resultsOf(run, 'the runner'),
        timedOut: false,
      };
    }
    const runs = records
      ? (await runSchedule(schedule, { args, trace })).runs
      : await runPlainly(plan, needed, request);
    const results = runs.flatMap((run, at) =>
      resultsOf(run, suiteLabel((needed[at] as SuiteSelection).suite)),
    );
    return { ...choices, results: numberRepeats(results), timedOut: false };
  } catch (error) {
    if (!limit?.aborted) throw error;
    return { ...choices, results: [], timedOut: true };
  }
}

async function planFor(
  { tests, selector, args, trace, config }: Request,
  workspace: Workspace,
): Promise<Plan> {
  const base = tests !== 'all' && 'base' in tests ? tests.base : undefined;
  const all = base === undefined || selector !== undefined;
  const plan = await makePlan({ base: base ?? 'HEAD', all, reuse: false, args, trace, config }, workspace);
  if (base && selector) plan.selection = await askSelector(plan, selector, base);
  return plan;
}

async function runPlainly(
  { survey }: Plan,
  needed: readonly SuiteSelection[],
  { args, stopAfter }: Request,
): Promise<CheckedRun[]> {
  const runs: CheckedRun[] = [];
  for (const part of needed) {
    const stop = stopAfter === undefined ? undefined : runnerOf(part.suite).stopAfter?.(stopAfter);
    const request = { trace: false, args: [...args, ...(stop ?? [])] };
    runs.push(await runSuite({ survey, request, origin: { trusted: false }, notes: [] }, part));
  }
  return runs;
}

function resultsOf(
  { results, status }: Pick<CheckedRun, 'results' | 'status'>,
  runner: string,
): Trial['results'] {
  const brief = results.map(({ message: _, ...result }) => result);
  if (status === 0 || results.some(({ outcome }) => isFailure(outcome))) return brief;
  return [...brief, { id: runner, outcome: 'errored', durationMs: 0 }];
}

function choicesIn({ suites }: Selection): Pick<Trial, 'selected' | 'skipped'> {
  const choices: Pick<Trial, 'selected' | 'skipped'> = { selected: {}, skipped: {} };
  for (const { selected, skipped, parts } of suites) {
    for (const [file, reason] of skipped) choices.skipped[file] = reason;
    for (const [file, { chain: _, ...cause }] of selected) choices.selected[file] = cause;
    for (const [file, part] of parts) {
      for (const [name, reason] of part.skipped) choices.skipped[testId(file, name)] = reason;
      for (const [name, { chain: _, ...cause }] of part.selected)
        choices.selected[testId(file, name)] = cause;
    }
  }
  return choices;
}
