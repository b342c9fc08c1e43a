// Finds out by real runs what a fault breaks, and whether the selected tests notice.
import type { Fault } from '../../audit/faults.ts';
import {
  entryFor,
  failuresIn,
  percent,
  type TimedTrial,
  type Trial,
  type TrialRequest,
  timeOf,
  timeToFirst,
} from '../../audit/trial.ts';
import { functionOf } from '../../model/selection.ts';
import { checkImportsCopy, checkSomePass, type Lab, limitAfter } from './lab.ts';

type Test = Trial['results'][number];

/** A failing test that the selection left out. */
export interface EscapedTest {
  test: Test;
  /** Why it was skipped; undefined where it was selected, and passed without the others. */
  reason: string | undefined;
  /** False where it fails only once other tests have run. */
  failsAlone: boolean;
}

export interface Finding {
  fault: Fault;
  skipped: Trial['skipped'];
  skippedPct: number;
  /** The selected tests that failed, as far as the run went. */
  catchers: Test[];
  /** The selected tests did not end, which fails a job too. */
  hangs: boolean;
  /** Where a test caught it: the share of the suite's test time that had gone by, and whether a budget catches it too. */
  timing?: { timePct: number; isCaughtInBudget: boolean };
  /** Known once the whole suite has run with this fault alone. */
  whole?: { failing: number; escaped: EscapedTest[] };
}

/** Stands for whichever test hangs, since a run that is cut off names none. */
const HANG: Test = { id: 'the whole run, which hangs', outcome: 'errored', durationMs: 0 };

/** Of the suite's test time. */
export const BUDGET_SHARE = 0.1;

/** Most flaky tests pass any one run, so a single pass without the fault shows little. */
const RUNS_WITHOUT_FAULT = 5;

export class FaultRuns {
  /** Tests that failed without any fault, always or now and then. They are no evidence of anything. */
  readonly leftOut = new Set<string>();
  readonly #lab: Lab;
  readonly #baseline: TimedTrial;
  readonly #limitMs: number;

  private constructor(lab: Lab, traced: TimedTrial, plain: TimedTrial) {
    this.#lab = lab;
    this.#baseline = plain;
    this.#limitMs = limitAfter(plain);
    const [first, second] = [idsOf(plain.results), idsOf(traced.results)];
    // An ID that one run lacks is made up anew each time.
    for (const { id } of [traced, plain].flatMap(failuresIn))
      this.leftOut.add(first.has(id) && second.has(id) ? id : functionOf(id));
  }

  static async prepare(lab: Lab): Promise<FaultRuns> {
    // A first run may install packages, as `uv run` does, and traces hold only for what was installed before theirs.
    lab.log('Running every test in a scratch copy.');
    const plain = await lab.trial({ tests: 'all' });
    checkSomePass(plain, 'in the scratch copy');
    await lab.copy.reset();
    await checkImportsCopy(lab, plain);
    lab.log('Running every test again, to record traces and find the tests that flake.');
    const traced = await lab.trial({ tests: 'all', records: true });
    checkSomePass(traced, 'a second time');
    await lab.copy.reset();
    return new FaultRuns(lab, traced, plain);
  }

  async runSelected(fault: Fault, mayStop = true): Promise<Finding> {
    const { results } = this.#baseline;
    const request = {
      tests: { base: 'HEAD' },
      budgetMs: BUDGET_SHARE * timeOf(results),
      ...(mayStop && this.#stop()),
    };
    const ranked = await this.#run([fault], request);
    const isSound = await this.#isOwedTo(fault, ranked);
    const trial = isSound ? ranked : await this.#run([fault], { ...request, keepsOrder: true });
    const skippedMs = timeOf(results.filter((test) => entryFor(trial.skipped, test)));
    const catchers = trial.timedOut ? [] : this.#broken(trial);
    const isCaughtInBudget = async (): Promise<boolean> => {
      if (catchers.some((test) => !entryFor(trial.overBudget, test))) return true;
      const budgeted = await this.#run([fault], { ...request, keepsToBudget: true });
      return this.#broken(budgeted).length > 0 && this.#isOwedTo(fault, budgeted);
    };
    return {
      fault,
      skipped: trial.skipped,
      skippedPct: percent(skippedMs, timeOf(results)) ?? 0,
      catchers,
      hangs: trial.timedOut,
      ...(catchers.length > 0 &&
        isSound && {
          timing: {
            timePct: percent(timeToFirst(catchers, trial, results), timeOf(results)) ?? 0,
            isCaughtInBudget: await isCaughtInBudget(),
          },
        }),
    };
  }

  /** One run clears many faults that break nothing. Those in a group that fails are halved until one is left. */
  async findSuspects(findings: readonly Finding[]): Promise<Finding[]> {
    if (findings.length === 0 || (await this.#allPassWith(findings.map(({ fault }) => fault)))) return [];
    if (findings.length === 1) return [...findings];
    const middle = findings.length >> 1;
    return [
      ...(await this.findSuspects(findings.slice(0, middle))),
      ...(await this.findSuspects(findings.slice(middle))),
    ];
  }

  /** Runs the whole suite, and believes a failure outside the selection only if it comes and goes with the fault. */
  async runWhole(selected: Finding): Promise<Finding> {
    const { fault, skipped } = selected;
    const failing = this.#broken(await this.#run([fault], { tests: 'all' }));
    let finding = selected;
    // The first run may have stopped at failures that do not count.
    if (!isCaught(finding) && failing.some((test) => !entryFor(skipped, test)))
      finding = await this.runSelected(fault, false);
    const isCaughtFault = isCaught(finding);
    const suspects = failing.filter((test) => !isCaughtFault || entryFor(skipped, test));
    if (suspects.length === 0) return { ...finding, whole: { failing: failing.length, escaped: [] } };

    const again = idsOf(this.#broken(await this.#run([fault], { tests: 'all' })));
    for (const { id } of this.#broken(await this.#run([], { tests: 'all' }))) this.leftOut.add(id);
    for (const { id } of suspects) if (!again.has(id)) this.leftOut.add(id);
    // One that always fails alone needs the tests before it, and may still be a miss.
    for (const [id, failures] of await this.#failuresWithoutFault(suspects))
      if (failures < RUNS_WITHOUT_FAULT) this.leftOut.add(id);
    const confirmed = suspects.filter(({ id }) => !this.leftOut.has(id));
    const alone =
      confirmed.length > 0 ? idsOf(this.#broken(await this.#run([fault], this.#only(confirmed)))) : undefined;
    const escaped = confirmed.map((test) => ({
      test,
      reason: entryFor(skipped, test),
      failsAlone: alone?.has(test.id) === true,
    }));
    return {
      ...finding,
      whole: { failing: failing.filter(({ id }) => !this.leftOut.has(id)).length, escaped },
    };
  }

  /** A test that fails by chance, or for want of the tests before it, catches nothing. Returns the catches that rest on such. */
  async findFalseCatches(findings: readonly Finding[]): Promise<Finding[]> {
    const catchers = findings.flatMap(({ catchers }) => catchers.slice(0, 1));
    for (const id of (await this.#failuresWithoutFault(catchers)).keys()) this.leftOut.add(id);
    return findings.filter(({ catchers: [first] }) => first && this.leftOut.has(first.id));
  }

  /** Repeats these tests alone, and counts the failures of each that has any. */
  async #failuresWithoutFault(tests: readonly Test[]): Promise<Map<string, number>> {
    const doubted = tests.filter((test) => this.#counts(test));
    const failures = new Map<string, number>();
    for (let run = 0; run < RUNS_WITHOUT_FAULT && doubted.length > 0; run++)
      for (const id of idsOf(this.#broken(await this.#run([], this.#only(doubted)))))
        failures.set(id, (failures.get(id) ?? 0) + 1);
    return failures;
  }

  /** In another order a test may meet what an earlier one left behind. If the fault is to blame, it fails alone too. */
  async #isOwedTo(fault: Fault, trial: Trial): Promise<boolean> {
    const [first] = this.#broken(trial);
    if (!trial.isReordered || first?.file === undefined || first.id === first.file) return true;
    return this.#broken(await this.#run([fault], this.#only([first]))).length > 0;
  }

  async #allPassWith(faults: readonly Fault[]): Promise<boolean> {
    const { copy } = this.#lab;
    let fit = true;
    for (const { patch } of faults) fit &&= await copy.apply(patch);
    const trial = fit ? await this.#run([], { tests: 'all', ...this.#stop() }) : undefined;
    if (!trial) await copy.reset();
    // One fault may make a test skip itself, and so hide what another does to it.
    const passes = ({ results }: Trial): number =>
      results.filter((test) => test.outcome === 'passed' && this.#counts(test)).length;
    return trial !== undefined && this.#broken(trial).length === 0 && passes(trial) >= passes(this.#baseline);
  }

  async #run(faults: readonly Fault[], request: TrialRequest): Promise<TimedTrial> {
    const { copy, trial } = this.#lab;
    for (const { patch } of faults) await copy.apply(patch);
    const done = await trial({ ...request, limitMs: this.#limitMs });
    await copy.reset();
    return done;
  }

  #only(tests: readonly Test[]): TrialRequest {
    return { tests: { given: tests.map(({ id, file }) => ({ id, file })) } };
  }

  #stop(): Pick<TrialRequest, 'stopAfter'> {
    return { stopAfter: this.leftOut.size + 1 };
  }

  #broken(trial: Trial): Test[] {
    return (trial.timedOut ? [HANG] : failuresIn(trial)).filter((test) => this.#counts(test));
  }

  #counts({ id }: Test): boolean {
    return !this.leftOut.has(id) && !this.leftOut.has(functionOf(id));
  }
}

export function isCaught({ catchers, hangs }: Finding): boolean {
  return hangs || catchers.length > 0;
}

export function isMissed(finding: Finding): boolean {
  return !isCaught(finding) && (finding.whole?.escaped.length ?? 0) > 0;
}

export function skipsSomething({ skipped }: Finding): boolean {
  return Object.keys(skipped).length > 0;
}

function idsOf(tests: readonly Test[]): Set<string> {
  return new Set(tests.map(({ id }) => id));
}
