import { type ReportsRequest, readReports } from '../read-reports.ts';
import { askStore, type Workspace } from '../workspace.ts';
import { conclude, legOf } from './conclude.ts';
import type { Leg } from './report.ts';
import type { Triage } from './stored.ts';

/** Stores no run. Reports that were recorded are judged from the runs before that one. */
export async function triageReports(request: ReportsRequest, workspace: Workspace): Promise<Triage> {
  const { repository } = workspace;
  const { run, site, warnings } = await readReports(request, workspace);
  const { repo, variant, branch, commit, ciRunId, attempt, reportsStamp, problems } = run;
  const leg = await askStore(repository, async (store): Promise<Leg> => {
    const alike = await store.recentRuns({ repo, variant, ciRunId, reportsStamp }, MOST_ALIKE);
    const own = alike.find((other) =>
      ciRunId === undefined
        ? other.branch === branch && other.commit === commit && other.tree === run.tree
        : other.attempt === attempt,
    );
    const asStored = own && { ...run, trusted: own.trusted, branch: own.branch, startedAt: own.startedAt };
    const failures = await store.investigate(asStored ?? run, own?.id);
    const stored = own && (await store.failures(repo, [own])).get(own.id);
    const rechecks = new Map(stored?.map(({ testId, dossier }) => [testId, dossier.rechecks]));
    for (const { testId, dossier } of failures) dossier.rechecks = [...(rechecks.get(testId) ?? [])];
    return { id: own?.id, variant, problems, failures };
  });
  const report = await conclude({
    ...request,
    repository,
    repo,
    leg: leg ?? (await legOf(run)),
    site,
    warnings,
  });
  return { repo, run_ids: leg?.id === undefined ? [] : [leg.id], ...report, warnings };
}

const MOST_ALIKE = 50;
