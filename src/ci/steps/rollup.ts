import { messageOf } from '../../model/errors.ts';
import { judgeRuns } from '../../operations/triage/stored.ts';
import { withStore } from '../../operations/workspace.ts';
import { absentFrom, findingsOf } from '../findings.ts';
import { EMPTY_LEG, type Gap, type Leg, readLegs, toVerdicts } from '../leg.ts';
import { headlineOf } from '../page.ts';
import { concludeStep } from '../publish.ts';
import type { Stage } from '../stage.ts';

/** Needs no checkout. */
export async function rollupStep(stage: Stage): Promise<number> {
  const { host, inputs, narrator } = stage;
  const filed = readLegs(host.legs.all);
  const stored = stage.hasServer
    ? await storedBeside(filed, stage).catch((error: unknown) => {
        stage.warn(`Runs that only the server knows are left out. ${messageOf(error)}`);
        return [gapOnly('no_history')];
      })
    : [];
  const legs = [...filed, ...stored];
  legs.push(...absentFrom(legs));
  if (legs.length === 0) {
    stage.warn(
      'No job of this run recorded anything. Does this job wait for the test jobs, and do they record?',
    );
    legs.push(gapOnly('unrecorded'));
  }
  const isExplained = legs.some(
    ({ verdicts, new_flakes, gaps, failed_job = true }) =>
      (failed_job && verdicts.length + new_flakes.length > 0) || gaps.some((gap) => gap !== 'unrecorded'),
  );
  if (inputs.outcome === 'cancelled' || (inputs.outcome === 'failure' && !isExplained))
    legs.push(gapOnly(inputs.outcome === 'cancelled' ? 'cancelled' : 'unexplained'));

  const findings = findingsOf(legs);
  narrator.shadow(findings.shadow ?? null);
  narrator.say(`In all: ${headlineOf(findings)}.`);
  return concludeStep(stage, findings, { comments: inputs.comment !== false, isRollup: true });
}

function gapOnly(gap: Gap): Leg {
  return { ...EMPTY_LEG, gaps: [gap] };
}

/** What a plain `thresher run` or `record` stored for this CI run, or a job whose artifact is gone. */
async function storedBeside(filed: readonly Leg[], { host, caller }: Stage): Promise<Leg[]> {
  const request = { repo: process.env.THRESHER_REPO ?? '', ciRunId: host.job.ciRunId };
  const isFiled = ({ variant, shard }: Pick<Leg, 'variant' | 'shard'>): boolean =>
    filed.some((leg) => leg.slot !== undefined && leg.variant === variant && leg.shard === shard);
  return withStore({ stateDir: caller.cwd }, async (store) => {
    const { runs, report } = await judgeRuns(store, { repo: request.repo }, request);
    const unfiled = runs.filter((run) => !isFiled(run));
    const shadows = unfiled.length > 0 ? await store.shadowRuns(request) : [];
    return unfiled.map(({ id, variant, shard, counts, problems = [] }) => ({
      ...EMPTY_LEG,
      variant,
      shard,
      counts,
      verdicts: toVerdicts(report?.verdicts.filter(({ run_id }) => run_id === id) ?? []),
      gaps: problems.length > 0 ? ['unfinished'] : [],
      shadow: shadows.find(({ run }) => run.id === id)?.result,
    }));
  });
}
