// Runs past commits in order, as CI would have: each selects from the traces that the earlier ones left.
import type { PastCommit } from '../../audit/history.ts';
import { entryFor, failuresIn, type TimedTrial, type Trial, timeOf } from '../../audit/trial.ts';
import { clauseOf, ThresherError } from '../../model/errors.ts';
import { checkImportsCopy, type Lab, limitAfter } from './lab.ts';

type Test = Trial['results'][number];

export interface Replayed {
  past: PastCommit;
  trial: TimedTrial;
  /** With the times that they last took. */
  skipped: Test[];
  /** What a plain run of every test would have taken. */
  fullMs: number;
  /** Skipped tests that passed before the commit and fail with it. Looked for only where the whole suite ran. */
  missed: Test[];
}

export interface Unrunnable {
  past: PastCommit;
  problem: string;
}

/** Suites grow and machines drift, so a full run is timed again after this many commits. */
const COMMITS_BETWEEN_FULL_RUNS = 10;

export class Replay {
  readonly #lab: Lab;
  readonly #isThorough: boolean;
  /** The latest result of each test. */
  #known: Test[] = [];
  /** The commit that the traces have been brought up to. */
  #at: string | undefined;
  #full: TimedTrial | undefined;
  #sinceFull = 0;

  constructor(lab: Lab, isThorough: boolean) {
    this.#lab = lab;
    this.#isThorough = isThorough;
  }

  /** Brings the traces up to a commit that is not counted. Returns what stands in the way. */
  async reach(commit: string): Promise<string | undefined> {
    if (this.#at === commit) return undefined;
    const trial = await this.#run(commit, this.#at);
    if (typeof trial === 'string') return trial;
    if (!this.#full) {
      await this.#lab.copy.reset();
      await checkImportsCopy(this.#lab, trial);
      await this.#runFull();
    }
    return undefined;
  }

  async replay(past: PastCommit): Promise<Replayed | Unrunnable> {
    const before = this.#known;
    const trial = await this.#run(past.commit, past.parent);
    if (typeof trial === 'string') return { past, problem: trial };
    const skipped = before.filter((test) => entryFor(trial.skipped, test));
    const isDue = this.#isThorough || ++this.#sinceFull >= COMMITS_BETWEEN_FULL_RUNS;
    const missed = isDue ? await this.#findMissed(past, skipped) : [];
    const full = this.#full as TimedTrial;
    const growth = this.#known.length / Math.max(full.results.length, 1);
    return { past, trial, skipped, missed, fullMs: full.ms * (isDue ? 1 : growth) };
  }

  /** Selects against `base`, or runs everything. A text says why the commit does not run here. */
  async #run(commit: string, base: string | undefined): Promise<TimedTrial | string> {
    const { copy, trial: start } = this.#lab;
    try {
      await copy.reset(commit);
      const trial = await start({
        tests: base ? { base } : 'all',
        records: true,
        limitMs: this.#full && 2 * limitAfter(this.#full),
      });
      if (trial.timedOut) return 'its tests did not end';
      const known = [...this.#known.filter((test) => entryFor(trial.skipped, test)), ...trial.results];
      const passing = known.filter(({ outcome }) => outcome === 'passed').length;
      if (passing <= failuresIn(trial).length)
        return 'most of its tests fail with the packages installed now';
      [this.#known, this.#at] = [known, commit];
      return trial;
    } catch (error) {
      if (!(error instanceof ThresherError) || !/^(?:git_failed|no_runner)$/.test(error.code)) throw error;
      return clauseOf(error);
    }
  }

  async #runFull(): Promise<TimedTrial> {
    await this.#lab.copy.reset();
    const trial = await this.#lab.trial({ tests: 'all', limitMs: this.#full && limitAfter(this.#full) });
    if (!trial.timedOut) [this.#full, this.#sinceFull] = [trial, 0];
    return trial;
  }

  /** A miss must fail twice with the commit, and pass at its parent. */
  async #findMissed({ commit, parent }: PastCommit, skipped: readonly Test[]): Promise<Test[]> {
    const failingIn = async (at: string): Promise<Set<string>> => {
      await this.#lab.copy.reset(at);
      return new Set(failuresIn(await this.#runFull()).map(({ id }) => id));
    };
    const failing = await failingIn(commit);
    const suspects = skipped.filter(({ id, outcome }) => outcome === 'passed' && failing.has(id));
    if (suspects.length === 0) return [];
    const [before, again] = [await failingIn(parent), await failingIn(commit)];
    return suspects.filter(({ id }) => again.has(id) && !before.has(id));
  }
}

export function testTimeOf({ trial, skipped }: Replayed): number {
  return timeOf(trial.results) + timeOf(skipped);
}
