// All that is stored of one run, beside the other legs of its CI run.
import { groupBy, unique } from '../../model/collections.ts';
import type { RunSelection } from '../../model/run-selection.ts';
import type { ShadowMiss, ShadowResult } from '../../model/shadow.ts';
import type { TeamDatabase } from '../../store/team/index.ts';
import { absencesAmong, findRuns } from '../triage/legs.ts';
import { reportVerdicts, type TriageReport, type VerdictEntry } from '../triage/report.ts';
import { type RunEntry, toRunEntry } from './history.ts';

export interface RunView extends Pick<TriageReport, 'verdict_counts' | 'problems'> {
  run: RunEntry;
  /** The latest attempt of each variant and shard, and this run among them. */
  legs: RunEntry[];
  /** Over all legs, those that most need attention first. */
  causes: { signature: string; message: string | null; test_count: number; verdicts: VerdictEntry[] }[];
  cause_count: number;
  selection: RunSelection | null;
  shadow: ShadowResult | null;
  /** Of all legs. */
  misses: (ShadowMiss & { variant: string })[];
}

const MOST_CAUSES = 100;
const MOST_IN_A_CAUSE = 50;

export async function viewRun(
  database: TeamDatabase,
  repo: string,
  id: number,
): Promise<RunView | undefined> {
  const { store } = database;
  const [run] = await store.recentRuns({ repo, id }, 1);
  if (!run) return undefined;
  const beside =
    run.ciRunId === undefined ? [] : await findRuns(store, { repo, ciRunId: run.ciRunId }, run.attempt);
  const legs = beside.some((leg) => leg.id === id) ? beside : [run];
  const failures = await store.failures(repo, legs);
  const judged = legs.map((leg) => ({ ...leg, failures: failures.get(leg.id) ?? [] }));
  const { verdicts, verdict_counts, problems } = reportVerdicts(judged, await store.quarantine(repo), {});
  // The rest of a signature often holds a test's own data, which would make a cause of each.
  const causes = [...groupBy(verdicts, ({ signature }) => signature.split('\n', 1)[0] ?? '')];
  const shadows = await store.shadowRuns({ repo, ids: legs.map((leg) => leg.id) });
  return {
    run: toRunEntry(run),
    legs: legs.map(toRunEntry),
    verdict_counts,
    problems: [...problems, ...absencesAmong(run.ciRunId !== undefined ? legs : [])],
    causes: causes.slice(0, MOST_CAUSES).map(([signature, own]) => ({
      signature,
      message:
        failures.get(own[0]?.run_id ?? 0)?.find(({ testId }) => testId === own[0]?.test)?.message ?? null,
      test_count: unique(own.map(({ test }) => test)).length,
      verdicts: own.slice(0, MOST_IN_A_CAUSE),
    })),
    cause_count: causes.length,
    selection: (await database.selectionOf(repo, id)) ?? null,
    shadow: shadows.find((shadow) => shadow.run.id === id)?.result ?? null,
    misses: shadows.flatMap(({ run: { variant }, result }) =>
      result.misses.map((miss) => ({ ...miss, variant })),
    ),
  };
}
