import { messageOf } from '../model/errors.ts';
import { type Counts, countOutcomes } from '../model/result.ts';
import { type ReportsRequest, readReports } from './read-reports.ts';
import { readConfig } from './survey.ts';
import { conclude, legOf } from './triage/conclude.ts';
import type { TriageReport } from './triage/report.ts';
import { type Workspace, withStore } from './workspace.ts';

export interface Recording extends TriageReport {
  run_id: number;
  /** False where the same upload was already stored. */
  created: boolean;
  repo: string;
  branch: string | null;
  commit: string | null;
  variant: string;
  trusted: boolean;
  complete: boolean;
  reports: string[];
  counts: Counts;
  /** Results for which no file was found in the checkout. */
  unmapped: number;
  warnings: string[];
}

/** Stores the reports as one run, or nothing at all, and judges its failures. */
export async function record(request: ReportsRequest, workspace: Workspace): Promise<Recording> {
  const { repository } = workspace;
  const { run, paths, site, warnings } = await readReports(request, workspace);
  const { repo, results } = run;
  const { id, created, leg } = await withStore(repository, async (store) => {
    const saved = await store.saveRun(run);
    return { ...saved, leg: await legOf(run, store, saved.id) };
  });
  const policy = run.trusted
    ? await readConfig(await workspace.checkout).then(
        ({ config }) => config.flaky,
        (error: unknown) => void warnings.push(`No flaky policy is applied. ${messageOf(error)}`),
      )
    : undefined;
  return {
    run_id: id,
    created,
    repo,
    branch: run.branch ?? null,
    commit: run.commit ?? null,
    variant: run.variant,
    trusted: run.trusted,
    complete: run.complete,
    reports: paths,
    counts: countOutcomes(results),
    unmapped: results.filter(({ file }) => file === undefined).length,
    ...(await conclude({ ...request, repository, repo, leg, site, policy, warnings })),
    warnings,
  };
}
