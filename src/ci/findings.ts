// What the legs of a CI run show together, and whether that passes `fail-on`.
import { groupBy, sumOf, unique } from '../model/collections.ts';
import type { Counts } from '../model/result.ts';
import type { ShadowResult } from '../model/shadow.ts';
import { countVerdicts, describeVerdicts, type Verdict, worstFirst } from '../model/triage.ts';
import { counted } from '../model/wording.ts';
import { missingShards } from '../operations/triage/legs.ts';
import { type GateOptions, isGated } from '../operations/triage/options.ts';
import { EMPTY_LEG, GAPS, type Gap, type Leg, labelOf } from './leg.ts';

export interface Findings {
  legs: Leg[];
  /** Undefined where no leg has results. */
  counts?: Counts;
  /** Each test once, with its worst verdict and the legs that gave it. */
  failures: (Leg['verdicts'][number] & { legs: string[] })[];
  verdictCounts: Record<Verdict, number>;
  newFlakes: string[];
  gaps: { gap: Gap; leg: string }[];
  shadow?: ShadowResult;
}

/** A fork has these for want of a token, and through no fault of its change. */
const WITHOUT_A_TOKEN: readonly Gap[] = ['unrecorded', 'no_history'];

export function findingsOf(legs: Leg[]): Findings {
  const entries = worstFirst(
    legs.flatMap((leg) => leg.verdicts.map((entry) => ({ ...entry, leg: labelOf(leg) }))),
  );
  const counts = legs.flatMap((leg) => leg.counts ?? []);
  const total = (outcome: keyof Counts): number => sumOf(counts, (own) => own[outcome]);
  return {
    legs,
    counts:
      counts.length > 0
        ? { passed: total('passed'), failed: total('failed'), skipped: total('skipped') }
        : undefined,
    failures: [...groupBy(entries, ({ test }) => test).values()].flatMap((alike) => {
      const worst = alike.filter(({ verdict }) => verdict === alike[0]?.verdict);
      const shown = worst.find(({ quarantined }) => !quarantined) ?? worst[0];
      return shown ? { ...shown, legs: unique(worst.map(({ leg }) => leg)) } : [];
    }),
    verdictCounts: countVerdicts(entries),
    newFlakes: unique(legs.flatMap(({ new_flakes }) => new_flakes)),
    gaps: legs.flatMap((leg) => leg.gaps.map((gap) => ({ gap, leg: labelOf(leg) }))),
    shadow: sumShadows(legs.flatMap(({ shadow }) => shadow ?? [])),
  };
}

/** Stand-ins for the jobs of a matrix, and the shards, that the other legs speak of and that left nothing. */
export function absentFrom(legs: readonly Leg[]): Leg[] {
  const slots = legs.flatMap(({ slot }) => slot ?? []);
  const jobs = [...groupBy(slots, ({ job, total }) => `${total} ${job}`).values()].flatMap((present) =>
    present
      .slice(0, 1)
      .flatMap((slot) =>
        Array.from({ length: slot.total }, (_, at) => ({ slot: { ...slot, index: at + 1 } })).filter(
          (wanted) => !present.some(({ index }) => index === wanted.slot.index),
        ),
      ),
  );
  const shards = missingShards(legs);
  // A shard that is missing is usually the job that is missing.
  return (shards.length >= jobs.length ? shards : jobs).map((place) => ({
    ...EMPTY_LEG,
    ...place,
    gaps: ['absent'],
  }));
}

/** Why the gate fails. Empty where it passes, or where there is none. */
export function objectionsTo(
  { legs, gaps, newFlakes }: Findings,
  gate: GateOptions,
  isTokenless: boolean,
): string[] {
  if (!gate.failOn?.length) return [];
  const gated = legs.flatMap(({ verdicts }) => verdicts.filter((entry) => isGated(entry, gate)));
  const open = unique(gaps.map(({ gap }) => gap)).filter(
    (gap) => !(isTokenless && WITHOUT_A_TOKEN.includes(gap)),
  );
  return [
    gated.length > 0 ? describeVerdicts(countVerdicts(gated)) : [],
    newFlakes.length > 0 ? `${counted(newFlakes.length, 'new or edited test')} flaked` : [],
    open.map((gap) => `not every test has a verdict (${GAPS[gap]})`),
  ].flat();
}

function sumShadows(shadows: readonly ShadowResult[]): ShadowResult | undefined {
  if (shadows.length === 0) return undefined;
  const sum = (key: Exclude<keyof ShadowResult, 'selective' | 'misses'>): number =>
    sumOf(shadows, (own) => own[key]);
  return {
    selective: shadows.some(({ selective }) => selective),
    tests: sum('tests'),
    selected: sum('selected'),
    test_time_s: sum('test_time_s'),
    time_saved_s: sum('time_saved_s'),
    caught: sum('caught'),
    flaky: sum('flaky'),
    pre_existing: sum('pre_existing'),
    misses: shadows.flatMap(({ misses }) => misses),
  };
}
