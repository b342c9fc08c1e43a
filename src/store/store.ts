import type { FlakyPolicy } from '../model/config.ts';
import type { Counts, Outcome, TestResult } from '../model/result.ts';
import type { RunSelection } from '../model/run-selection.ts';
import type { ShadowResult } from '../model/shadow.ts';
import type { Way } from '../model/signature.ts';
import type { Past } from '../model/track-record.ts';
import type { Failure, Lead, QuarantineEntry, Recheck } from '../model/triage.ts';

/** One upload: a `thresher run`, or the reports given to one `thresher record`. */
export interface NewRun {
  repo: string;
  source: 'run' | 'record' | 'detect';
  commit?: string;
  /** The commit that the tested change started from. */
  baseCommit?: string;
  /** The content of the whole working tree that was tested; see `treeId`. */
  tree?: string;
  branch?: string;
  /** It tested the default branch as committed, so it may decide for other branches. */
  trusted: boolean;
  /** Every test that the change could affect ran to its end. */
  complete: boolean;
  /** Tells the legs of a CI matrix apart; '' where there is one. */
  variant: string;
  /** Such as `2/8`, where one leg's tests are spread over several jobs. */
  shard?: string;
  /**
   * For a shard that ran to its end: names the way in which the tests were dealt. A commit is complete once it has
   * every shard of one dealing.
   */
  dealing?: string;
  /** How many tests a budget left out, or that these are the ones it left. */
  budget?: { leftOut: number } | 'rest';
  /** The files that share a process, where thresher moved them out of their runner's own order. */
  fileOrder?: readonly string[];
  /** With these, a second upload of the same reports stores nothing. */
  ciRunId?: string;
  attempt?: number;
  /** Names the reports' content, and makes an upload idempotent outside CI too. Else the results do. */
  reportDigest?: string;
  startedAt: Date;
  results: readonly TestResult[];
  /** Test files that ran whole: an earlier failure in one of them that is not reported again is over. */
  wholeFiles: readonly string[];
  /** Names the tracked files and the sources. Unlike `tree`, it outlasts what the tests leave behind. */
  code?: string;
  /** Names the runtimes, the installed packages and the runner's arguments, where thresher ran the tests. */
  environment?: string;
  /** Names the reports, so that `triage` knows them again. */
  reportsStamp?: string;
  /** The runners that failed with no failing test to show for it. */
  problems?: { suite: string; message: string }[];
  /** For a run outside CI in a shared store: tells it from those of other people on a branch of the same name. */
  checkoutId?: string;
  /** The share of lines that the tests ran, as the uploader gave it. */
  coveragePct?: number;
  selection?: RunSelection;
  /** What the tests that it left out took when they last ran. */
  timeSavedMs?: number;
  /** For a run with failures. */
  inquiry?: Inquiry;
}

/** What the store cannot know, having no checkout, and needs to gather the dossiers. */
export interface Inquiry {
  /** The base and its ancestors, newest first. */
  baseLine: readonly string[];
  baseTree?: string;
  /** How far back flakes count; 0 for all history. */
  windowDays: number;
  /** By test. */
  leads: ReadonlyMap<string, Lead>;
}

/** A failure that is known to have been chance. */
export interface Flake {
  testId: string;
  /** The run that it failed in. */
  runId: number;
  seenAt: Date;
  branch?: string;
  variant: string;
  trusted: boolean;
  way?: Way;
  proof: 'same content' | 'retry' | 're-run';
}

/** What `flaky detect` last found of a test. */
export interface Detection {
  testId: string;
  variant: string;
  detectedAt: Date;
  kind: 'flaky' | 'order_dependent';
  outcomes: ('passed' | 'failed')[];
  /** Of the order that shows a dependence. */
  seed?: number;
}

export interface PastFailure {
  testId: string;
  runId: number;
  way: Way;
}

export interface SavedRun {
  id: number;
  /** False where the same upload was already stored. */
  created: boolean;
  /** It was given as trusted and stored as not, because the token may not write for the default branch. */
  isDemoted?: boolean;
  /** The fields that a server of an older release left out. */
  ignored?: string[];
}

/** A test whose latest result on a branch is a failure. */
export interface OpenFailure {
  testId: string;
  file?: string;
}

/** A stored upload, without its results. */
export interface RunSummary
  extends Omit<
    NewRun,
    'repo' | 'reportDigest' | 'results' | 'wholeFiles' | 'inquiry' | 'dealing' | 'fileOrder' | 'selection'
  > {
  /** Counts up from 1 in each repository. */
  id: number;
  counts: Counts;
  /** The sum of its tests' times. */
  durationMs: number;
}

/** A field that is left out matches every run. */
export interface RunFilter {
  repo: string;
  branch?: string;
  variant?: string;
  id?: number;
  /** Not for a remote store, whose filter lacks it. */
  ids?: readonly number[];
  onlyTrusted?: boolean;
  checkoutId?: string;
  ciRunId?: string;
  reportsStamp?: string;
  since?: Date;
  until?: Date;
  /** Only those that `recentRuns` lists after this one. */
  olderThan?: Pick<RunSummary, 'id' | 'startedAt'>;
}

/** A test's results, summed up. */
export interface TestTally {
  testId: string;
  file?: string;
  /** Those that did not skip it. */
  runs: number;
  failures: number;
  flakes: number;
  meanMs: number;
  maxMs: number;
  lastOutcome: Outcome;
}

export interface PastResult {
  run: RunSummary;
  result: TestResult;
}

export interface ShadowRun {
  run: RunSummary;
  result: ShadowResult;
}

/** Traces hold only for the suite and the environment that they were recorded in. Both are digests. */
export interface RecordingKey {
  repo: string;
  suite: string;
  environment: string;
}

export interface NewRecording extends RecordingKey {
  id: string;
  /** Who may use it; '' for all. */
  scope: string;
  /** Each shard's recordings are limited apart, or the last shard of a run would drop the first one's. */
  shard?: string;
  branch?: string;
  trusted: boolean;
  tree: string;
  recordedAt: Date;
  /** For each earlier recording that this run relied on, the time of the tests that it spoke for. */
  worth: ReadonlyMap<string, number>;
  packed: Uint8Array;
}

/** The scope of what CI records for a branch other than the default one. */
export function branchScope(branch: string): string {
  return `branch ${branch}`;
}

export function isBranchScope(scope: string): boolean {
  return scope.startsWith(branchScope(''));
}

/** The branch under which a checkout's own open failures are kept. Git allows no space in a real one. */
export function ownBranch(branch: string | undefined, checkoutId: string): string {
  return `${branch ?? ''} ${checkoutId}`;
}

export interface StoredRecordings {
  /** Newest first. One that the caller said it has comes without its bytes. */
  recordings: { id: string; recordedAt: Date; packed: Uint8Array }[];
  /** There are none, but there are some for another environment. */
  areOnlyElsewhere: boolean;
}

export interface NewCoverage {
  repo: string;
  suite: string;
  commit: string;
  /** By test. */
  files: ReadonlyMap<string, readonly string[]>;
  /** Forget the suite's other tests. */
  replace: boolean;
}

export const MOST_RECORDINGS_READ = 1000;

/** Looking for a test unpacks whole runs, so it goes back this many and no further. */
export const SEARCHED_RUNS = 500;

/** Where results live. Each call is atomic, and several processes may call at once. */
export interface Store {
  /**
   * True for a team's store. There an untrusted run never alters what trusted runs left, and a question with
   * `onlyTrusted` is answered from trusted runs alone.
   */
  readonly isShared: boolean;
  /** The `checkoutId` that it gives to the runs that are saved through it. */
  readonly checkoutId?: string;
  saveRun(run: NewRun): Promise<SavedRun>;
  /** Across all variants. A detached head has no branch, and its runs are kept together. */
  openFailures(repo: string, branch: string | undefined, onlyTrusted?: boolean): Promise<OpenFailure[]>;
  /** What tests are ranked by. */
  past(repo: string, variant: string, onlyTrusted?: boolean): Promise<Past>;
  /** The `fileOrder` of the latest run that failed on this code; empty where it kept its runner's own. */
  failingOrder(
    run: Pick<NewRun, 'repo' | 'variant' | 'shard' | 'code'>,
    onlyTrusted?: boolean,
  ): Promise<string[] | undefined>;
  /** Replaces any earlier result for the run. */
  saveShadowResult(repo: string, runId: number, result: ShadowResult): Promise<void>;
  /** Oldest first. */
  shadowRuns(filter: RunFilter): Promise<ShadowRun[]>;
  /** Commits with a trusted and complete run of this variant, newest first. */
  completedCommits(repo: string, variant: string, limit: number): Promise<string[]>;
  /** Newest first, by when they started. */
  recentRuns(filter: RunFilter, limit: number): Promise<RunSummary[]>;
  /** The test with this very ID, or else every ID that holds the text in any letter case, sorted. */
  findTests(filter: RunFilter, text: string): Promise<string[]>;
  /** Newest first. */
  testHistory(filter: RunFilter, testId: string, limit: number): Promise<PastResult[]>;
  /** Over the latest `SEARCHED_RUNS`, for these tests or for all. */
  testTallies(filter: RunFilter, testIds?: readonly string[]): Promise<TestTally[]>;
  /** In the order in which they ran, with no messages. */
  resultsOf(repo: string, runId: number): Promise<readonly TestResult[]>;
  /** Those of the latest `SEARCHED_RUNS`, newest first. */
  pastFailures(filter: RunFilter, testId?: string): Promise<PastFailure[]>;
  /** By run, in one query. */
  failures(repo: string, runs: readonly RunSummary[]): Promise<Map<number, Failure[]>>;
  /** The dossiers that the run would get if it were stored now, or in the place of the run with this id. */
  investigate(run: NewRun, id?: number): Promise<Failure[]>;
  /** A pass in the original order also makes a flake known. */
  addRechecks(repo: string, runId: number, byTest: ReadonlyMap<string, readonly Recheck[]>): Promise<void>;
  /** Newest first. */
  flakes(filter: RunFilter): Promise<Flake[]>;
  /** Replaces what was known of the `tested`. */
  saveDetections(
    repo: string,
    variant: string,
    tested: readonly string[],
    found: readonly Detection[],
  ): Promise<void>;
  detections(filter: RunFilter): Promise<Detection[]>;
  /** Those that have expired or been released too. */
  quarantine(repo: string): Promise<QuarantineEntry[]>;
  /** Each replaces any earlier entry for its test. */
  saveQuarantine(repo: string, entries: readonly QuarantineEntry[]): Promise<void>;
  flakyPolicy(repo: string): Promise<FlakyPolicy | undefined>;
  saveFlakyPolicy(repo: string, policy: FlakyPolicy): Promise<void>;
  /** Drops the recordings that are of least use, once there are too many. */
  saveRecording(recording: NewRecording): Promise<void>;
  recordings(
    key: RecordingKey,
    scopes: readonly string[],
    had?: readonly string[],
  ): Promise<StoredRecordings>;
  /** Replaces what was known of each of its tests, and returns how many the suite then has. */
  saveCoverage(upload: NewCoverage): Promise<number>;
  /** One packed `TestCoverage` for each suite. */
  coverage(repo: string): Promise<Uint8Array[]>;
  close(): Promise<void>;
}
