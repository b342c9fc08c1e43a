import { lastCommits, type PastCommit } from '../../audit/history.ts';
import { ThresherError } from '../../model/errors.ts';
import { counted, duration } from '../../model/wording.ts';
import { type CommitReport, reportCommits, skippedPctOf } from './commit-report.ts';
import type { Lab } from './lab.ts';
import { Replay, type Replayed, type Unrunnable } from './replay.ts';

export interface CommitRequest {
  commits: number;
  /** Counts only the commits that touch source. Those between them are caught up with in one run. */
  sourceOnly?: boolean;
  /** Runs the whole suite at each commit. */
  thorough?: boolean;
  /** Called while the copy is at a commit whose tests have just run; with nothing for one that is not counted. */
  afterRun?(replayed?: Replayed): Promise<void>;
}

export async function auditCommits(lab: Lab, request: CommitRequest): Promise<CommitReport> {
  const { commits: wanted, sourceOnly, thorough = false, afterRun } = request;
  const { workspace, targets, log, warnings } = lab;
  const touchesSource = ({ paths }: PastCommit): boolean =>
    paths.some((path) => targets.isSource(path) && !targets.isSideline(path));
  const commits = await lastCommits(workspace.repository, wanted, sourceOnly ? touchesSource : () => true);
  if (commits.length === 0)
    throw new ThresherError(
      'usage',
      `There is no commit to replay: none after the first${sourceOnly ? ' touches source' : ''}.`,
    );
  if (commits.length < wanted)
    warnings.push(`The history holds only ${counted(commits.length, 'commit')} to replay.`);

  // Git then removes each of today's files that an older commit lacks, ignored or not.
  await lab.copy.commitAll(workspace.repository, await workspace.checkout);
  log('Running every test in a scratch copy, to record traces from before the first commit.');
  const replay = new Replay(lab, thorough);
  const outcomes: (Replayed | Unrunnable)[] = [];
  let began: number | undefined;
  const replayNext = async (past: PastCommit, at: number): Promise<void> => {
    const name = `${past.commit.slice(0, 8)} ${past.subject}`;
    workspace.progress(`replaying ${name}`);
    const problem = await replay.reach(past.parent);
    if (!problem && commits[at - 1]?.commit !== past.parent) await afterRun?.();
    began ??= performance.now();
    const outcome = problem ? { past, problem: `before it, ${problem}` } : await replay.replay(past);
    if ('trial' in outcome) await afterRun?.(outcome);
    outcomes.push(outcome);
    const left = commits.length - at - 1;
    // One that does not run is over at once, and says nothing of the others' time.
    const ran = outcomes.filter((one) => 'trial' in one).length;
    const estimate =
      left > 0 && ran > 0 ? `, about ${duration(((performance.now() - began) / ran) * left)} left` : '';
    const result =
      'trial' in outcome ? `Skipped ${skippedPctOf(outcome)}%` : `Does not run (${outcome.problem})`;
    log(`[${at + 1}/${commits.length}${estimate}] ${result}: ${name}`);
  };
  try {
    for (const [at, past] of commits.entries()) await replayNext(past, at);
  } catch (error) {
    if (!workspace.signal.aborted || !outcomes.some((outcome) => 'trial' in outcome)) throw error;
    warnings.push(
      `The audit was interrupted after ${outcomes.length} of ${counted(commits.length, 'commit')}.`,
    );
  }
  const [first] = outcomes;
  if (first && 'problem' in first && !outcomes.some((outcome) => 'trial' in outcome))
    throw new ThresherError(
      'audit_failed',
      `None of the commits runs here. For ${first.past.commit.slice(0, 8)}: ${first.problem}.`,
    );
  return reportCommits(outcomes, touchesSource, warnings);
}
