// What history knows of flaky tests.
import { addTo, unique } from '../../model/collections.ts';
import type { Detection, Flake } from '../../store/store.ts';
import { isInForce } from '../../triage/quarantine.ts';
import { type Flakiness, flakinessOf } from '../../triage/repeats.ts';
import { askHistory, type Scope } from '../history/scope.ts';
import { statsOf } from '../history/stats.ts';

export interface FlakyTest {
  test: string;
  /** Failures that are known to have been chance. */
  flakes: number;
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

/** The most flakes first. */
export async function listFlaky(scope: Scope): Promise<{ repo: string; tests: FlakyTest[] }> {
  const { repo, found = [] } = await askHistory(scope, async (store, filter) => {
    const flakes = new Map<string, Flake[]>();
    for (const flake of await store.flakes(filter)) addTo(flakes, flake.testId, flake);
    const detections = new Map((await store.detections(filter)).reverse().map((one) => [one.testId, one]));
    const ids = new Set([...flakes.keys(), ...detections.keys()]);
    if (ids.size === 0) return [];
    const stats = await statsOf(store, filter, ({ id }) => ids.has(id));
    const inForce = (await store.quarantine(filter.repo)).filter((entry) => isInForce(entry, new Date()));
    const held = new Set(inForce.map(({ testId }) => testId));
    return [...ids].map((test): FlakyTest => {
      const [own = [], detection] = [flakes.get(test), detections.get(test)];
      return {
        test,
        flakes: own.length,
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
  });
  return { repo, tests: found.sort((one, other) => other.flakes - one.flakes) };
}
