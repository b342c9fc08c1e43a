import { resolve } from 'node:path';
import { isCi } from '../../checkout/repository.ts';
import { messageOf } from '../../model/errors.ts';
import { type Counts, countOutcomes } from '../../model/result.ts';
import { shardIn } from '../../model/schedule.ts';
import type { ShadowResult } from '../../model/shadow.ts';
import { policyFor } from '../flaky/policy.ts';
import { recall, recallShadowPlan } from '../schedule/basis.ts';
import { concludeShadow } from '../schedule/shadow.ts';
import { readConfig } from '../survey.ts';
import { conclude, legOf } from '../triage/conclude.ts';
import { countReruns, type Reruns, type TriageReport } from '../triage/report.ts';
import { type Workspace, withStore } from '../workspace.ts';
import { keepRun } from './keep-run.ts';
import { type ReportedRun, type ReportsRequest, readReports } from './read-reports.ts';

export interface RecordReport extends TriageReport {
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
  reruns: Reruns;
  /** Where `select --shadow` chose these tests. */
  shadow: ShadowResult | null;
  warnings: string[];
}

export interface RecordRequest extends ReportsRequest {
  /** What `select --shadow --plan` saved on another machine. */
  plan?: string;
}

/** Stores the reports as one run, or nothing at all, and judges its failures. */
export async function record(request: RecordRequest, workspace: Workspace): Promise<RecordReport> {
  return recordRun(await readReports(request, workspace), request, workspace);
}

export async function recordRun(
  { run, paths, site, warnings }: ReportedRun,
  request: Omit<RecordRequest, 'reports'>,
  workspace: Workspace,
): Promise<RecordReport> {
  const { repository } = workspace;
  const { repo, results } = run;
  const { id, created, trusted, leg } = await withStore(repository, async (store) => {
    const saved = await keepRun(store, run, warnings);
    return { ...saved, leg: await legOf(run, store, saved.id) };
  });
  if (request.main && run.trusted && !trusted && !isCi())
    warnings.push('--main is ignored, because the token lacks --access write-main.');
  const policy = trusted
    ? await readConfig(await workspace.checkout).then(
        ({ config }) => policyFor(repository, repo, config.flaky),
        (error: unknown) => void warnings.push(`No flaky policy is applied. ${messageOf(error)}`),
      )
    : undefined;
  const triage = await conclude({ ...request, repository, repo, leg, site, policy, warnings });
  const planned =
    request.plan === undefined ? undefined : recallShadowPlan(resolve(workspace.cwd, request.plan), warnings);
  const pending =
    planned ?? recall('shadow', workspace, { variant: run.variant, shard: shardIn(run.shard ?? '') });
  const isShadow = pending !== undefined && pending.code === run.code && pending.ciRunId === run.ciRunId;
  const shadow = isShadow ? await concludeShadow(workspace, pending, { ...run, id }, triage, warnings) : null;
  return {
    run_id: id,
    created,
    repo,
    branch: run.branch ?? null,
    commit: run.commit ?? null,
    variant: run.variant,
    trusted,
    complete: run.complete,
    reports: paths,
    counts: countOutcomes(results),
    unmapped: results.filter(({ file }) => file === undefined).length,
    reruns: countReruns(leg),
    shadow,
    ...triage,
    warnings,
  };
}
