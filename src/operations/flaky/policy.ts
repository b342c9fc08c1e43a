// The rules by which tests go into quarantine and come out of it.
import type { Repository } from '../../checkout/repository.ts';
import { groupBy } from '../../model/collections.ts';
import { EMPTY_CONFIG, type FlakyPolicy } from '../../model/config.ts';
import { windowStart } from '../../model/triage.ts';
import type { Store } from '../../store/store.ts';
import { applyPolicy } from '../../triage/quarantine.ts';
import type { TriageOptions } from '../triage/options.ts';
import { askStore } from '../workspace.ts';

/** The config's where it turns any rule on, and else the one that was stored through the API. */
export async function policyFor(
  repository: Repository,
  repo: string,
  configured: FlakyPolicy,
): Promise<FlakyPolicy> {
  if (configured.quarantineAfter + configured.releaseAfter + configured.repeatNew > 0) return configured;
  // A store that fails gets its warning where the run is stored.
  const stored = await askStore(repository, (store) => store.flakyPolicy(repo)).catch(() => undefined);
  return stored ?? configured;
}

export async function storedPolicy(store: Store, repo: string): Promise<FlakyPolicy> {
  return (await store.flakyPolicy(repo)) ?? EMPTY_CONFIG.flaky;
}

export function movesTests({ quarantineAfter, releaseAfter }: FlakyPolicy): boolean {
  return quarantineAfter + releaseAfter > 0;
}

/** Only what the default branch showed puts a test in quarantine, or takes it out. */
export async function enforcePolicy(
  store: Store,
  repo: string,
  policy: FlakyPolicy,
  { windowDays, log }: TriageOptions,
): Promise<void> {
  if (!movesTests(policy)) return;
  const now = new Date();
  const seen = await store.flakes({ repo, since: windowStart(windowDays, now) });
  const flakes = groupBy(
    seen.filter(({ trusted }) => trusted),
    ({ testId }) => testId,
  );
  const changed = applyPolicy(policy, await store.quarantine(repo), flakes, now);
  if (changed.length > 0) await store.saveQuarantine(repo, changed);
  for (const { testId, releasedAt, passes, reason } of changed)
    log?.(
      releasedAt
        ? `Released ${testId} from quarantine after ${passes} passes.`
        : `Quarantined ${testId}: it ${reason}.`,
    );
}
