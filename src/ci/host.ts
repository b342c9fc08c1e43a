// What the steps need of a CI service. GitHub and GitLab each fill it in.
import type { ThreadAddress } from '../hosts/threads.ts';

export const STEPS = ['select', 'record', 'run', 'rollup'] as const;

export type StepName = (typeof STEPS)[number];
export type Ending = 'success' | 'failure' | 'cancelled';

/** What started the CI run, and so what its change is. */
export interface Trigger {
  /** It is the default branch's name only where the run may speak for that branch. */
  branch: string;
  /** The commit that people know the run by: a pull request's head, and not its merge with the base. */
  commit?: string;
  /** A branch or a commit. Undefined on the default branch, which starts from its last completed run. */
  base?: string;
  /** Why there is no change to select for. */
  allBecause?: string;
  /** The service keeps the project's secrets from it. */
  isFork?: boolean;
}

/** One of the jobs of a CI run. Those of a matrix share the name. */
export interface Slot {
  job: string;
  /** From 1. */
  index: number;
  total: number;
  /** Larger in a re-run of the job. */
  turn: number;
}

export interface Job extends Trigger {
  repo: string;
  defaultBranch?: string;
  /** The commit that the service checks out unless it is told otherwise. */
  checkedOut?: string;
  /** The root of the checkout. */
  workspace: string;
  ciRunId: string;
  attempt: number;
  slot: Slot;
  /** From the matrix, for a step that is given none. */
  variant: string;
  /** Of the job's steps so far. */
  status?: Ending;
  /** Tells this workflow's comment from those of others. */
  workflow: string;
  url?: string;
}

export type Outputs = Record<string, string | number | boolean>;

export interface Host {
  job: Job;
  /** Where the steps leave files for each other. */
  folder: string;
  /** Where this job leaves its legs, and where `rollup` finds those of all jobs. */
  legs: { own: string; all: string };
  /** `select` and `record` are in different jobs, and only `rollup` can fail a pipeline or comment on results. */
  hasSeparateJobs: boolean;
  /** Undefined outside a pull request, or where we may not write. */
  thread?: ThreadAddress;
  /** What the user should know of how the job is set up. */
  cautions: string[];
  /** Shows on the run's page, where the service has a way. */
  annotate?(level: 'warning' | 'error', message: string): void;
  /** Each call adds to those before. */
  setOutputs(outputs: Outputs): void;
  showSummary?(markdown: string): void;
  /** Keeps what the tests print from being taken for commands to the service. Returns the way to end that. */
  shield?(): () => void;
}
