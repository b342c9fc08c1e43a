import type { TestResult } from '../model/result.ts';

/** One upload: a `thresher run`, or the reports given to one `thresher record`. */
export interface NewRun {
  repo: string;
  source: 'run' | 'record';
  commit?: string;
  /** The content of the whole working tree that was tested; see `treeId`. */
  tree?: string;
  branch?: string;
  /** It tested the default branch as committed, so it may decide for other branches. */
  trusted: boolean;
  /** Every test that the change could affect ran to its end. */
  complete: boolean;
  /** Tells the legs of a CI matrix apart; '' where there is one. */
  variant: string;
  /** With these, a second upload of the same reports stores nothing. */
  ciRunId?: string;
  attempt?: number;
  startedAt: Date;
  results: readonly TestResult[];
  /** Test files that ran whole: an earlier failure in one of them that is not reported again is over. */
  wholeFiles: readonly string[];
}

export interface SavedRun {
  id: number;
  /** False where the same upload was already stored. */
  created: boolean;
}

/** A test whose latest result on a branch is a failure. */
export interface OpenFailure {
  testId: string;
  file?: string;
}

/** Where results live. Each call is atomic, and several processes may call at once. */
export interface Store {
  saveRun(run: NewRun): Promise<SavedRun>;
  /** Across all variants. A detached head has no branch, and its runs are kept together. */
  openFailures(repo: string, branch: string | undefined): Promise<OpenFailure[]>;
  /** The recent time of each test file when it ran whole, in milliseconds. */
  fileDurations(repo: string): Promise<Map<string, number>>;
  /** Commits with a trusted and complete run of this variant, newest first. */
  completedCommits(repo: string, variant: string, limit: number): Promise<string[]>;
  close(): Promise<void>;
}
