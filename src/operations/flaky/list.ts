// What history knows of flaky tests.
import { groupBy, unique } from '../../model/collections.ts';
import type { Detection, RunFilter, Store } from '../../store/store.ts';
import { isInForce } from '../../triage/quarantine.ts';
import { type Flakiness, flakinessOf } from '../../triage/repeats.ts';
import { askHistory, type Scope } from '../history/scope.ts';
import { statsOf } from '../history/stats.ts';

export interface FlakyTest {
  test: string;
  /** Failures that are known to have been chance. */
  flakes: number;
  /** Those of them that no retry made up for. */
  broken_runs: number;
  /** The stored runs that had it, of the latest 500. */
  runs: number;
  last_seen: string;
  branches: string[];
  variants: string[];
  signatures: string[];
  /** What `flaky detect` last found. */
  detected: ({ kind: Detection['kind']; seed: number | null } & Flakiness) | null;
  quarantined: boolean;
}

export async function listFlaky(scope: Scope): Promise<{ repo: string; tests: FlakyTest[] }> {
  const { repo, found = [] } = await askHistory(scope, flakyTests);
  return { repo, tests: found };
}

/** Those that broke the most runs first. */
export async function flakyTests(
  store: Store,
  filter: RunFilter,
  tally: (tests: string[]) => Promise<ReadonlyMap<string, { runs: number }>> = (tests) =>
    statsOf(store, filter, tests),
): Promise<FlakyTest[]> {
  const flakes = groupBy(await store.flakes(filter), ({ testId }) => testId);
  const detections = new Map((await store.detections(filter)).reverse().map((one) => [one.testId, one]));
  const ids = new Set([...flakes.keys(), ...detections.keys()]);
  if (ids.size === 0) return [];
  const stats = await tally([...ids]);
  const held = await testsInQuarantine(store, filter.repo);
  const tests = [...ids].map((test): FlakyTest => {
    const [own = [], detection] = [flakes.get(test), detections.get(test)];
    return {
      test,
      flakes: own.length,
      broken_runs: own.filter(({ proof }) => proof !== 'retry').length,
      runs: stats.get(test)?.runs ?? 0,
      last_seen: (own[0]?.seenAt ?? (detection as Detection).detectedAt).toISOString(),
      branches: unique(own.flatMap(({ branch }) => branch ?? [])),
      variants: unique([...own, ...(detection ? [detection] : [])].flatMap(({ variant }) => variant || [])),
      signatures: unique(own.flatMap(({ way }) => way?.signature ?? [])),
      detected: detection
        ? { kind: detection.kind, seed: detection.seed ?? null, ...flakinessOf(detection.outcomes) }
        : null,
      quarantined: held.has(test),
    };
  });
  return tests.sort((one, other) => other.broken_runs - one.broken_runs || other.flakes - one.flakes);
}

export async function testsInQuarantine(store: Store, repo: string): Promise<Set<string>> {
  const inForce = (await store.quarantine(repo)).filter((entry) => isInForce(entry, new Date()));
  return new Set(inForce.map(({ testId }) => testId));
}
