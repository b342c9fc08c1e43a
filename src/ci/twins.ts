import { askStore, type Workspace } from '../operations/workspace.ts';
import type { Stage } from './stage.ts';

const MOST_RUNS = 100;

/** The default branch starts from the last commit that a variant completed, whichever of its jobs did that. */
export async function warnOfTwins(stage: Stage, { repository }: Workspace): Promise<void> {
  const { variant, shard } = stage.leg;
  const { ciRunId, attempt } = stage.host.job;
  const filter = { repo: process.env.THRESHER_REPO ?? '', ciRunId, variant };
  // A store that fails already has its warning.
  const runs =
    (await askStore(repository, (store) => store.recentRuns(filter, MOST_RUNS)).catch(() => [])) ?? [];
  if (runs.filter((run) => run.attempt === attempt && run.shard === shard).length > 1)
    stage.warn(
      "Another job of this run has the same variant, so one job's tests can pass for the other's. Give each a `variant` of its own.",
    );
}
