// What a quarantine covers, and what the policy does to it.
import type { FlakyPolicy } from '../model/config.ts';
import { isSameWay, type Way } from '../model/signature.ts';
import {
  DAY_MS,
  type Dossier,
  LONGEST_QUARANTINE_DAYS,
  type QuarantineEntry,
  type Verdict,
} from '../model/triage.ts';
import { counted } from '../model/wording.ts';
import { countFailedAgain, countRechecks, triesFor } from './judge.ts';

export function isInForce({ releasedAt, expiresAt }: QuarantineEntry, now: Date): boolean {
  return releasedAt === undefined && expiresAt > now;
}

/** A person who quarantines a failure that they have seen overrules history, but not an experiment. */
export function covers({ ways, source }: QuarantineEntry, dossier: Dossier, verdict: Verdict): boolean {
  const isRegression = verdict === 'new_regression';
  if (ways.length === 0) return !isRegression && !dossier.bar;
  const isProven =
    countRechecks(dossier, ['base'], 'passed', 'absent') > 0 ||
    countFailedAgain(dossier) >= triesFor(dossier);
  return (
    ways.some((way) => isSameWay(way, dossier.way)) && !(isRegression && (source === 'policy' || isProven))
  );
}

export function distinctWays(ways: readonly (Way | undefined)[]): Way[] {
  return [
    ...new Map(
      ways.flatMap((way) =>
        way ? [[JSON.stringify([way.signature, way.site, way.origin]), way] as const] : [],
      ),
    ).values(),
  ];
}

/** The entries that the policy adds or releases. @param flakes those on the default branch, by test */
export function applyPolicy(
  { quarantineAfter, quarantineDays, releaseAfter }: FlakyPolicy,
  entries: readonly QuarantineEntry[],
  flakes: ReadonlyMap<string, readonly { way?: Way; seenAt: Date }[]>,
  now: Date,
): QuarantineEntry[] {
  const released = entries
    .filter((entry) => releaseAfter > 0 && isInForce(entry, now) && entry.passes >= releaseAfter)
    .map((entry) => ({ ...entry, releasedAt: now }));
  const byTest = new Map(entries.map((entry) => [entry.testId, entry]));
  const added = [...flakes].flatMap(([testId, all]): QuarantineEntry[] => {
    const earlier = byTest.get(testId);
    // The flakes that led to one quarantine do not lead to the next.
    const fresh = all.filter(({ seenAt }) => !earlier || seenAt > (earlier.releasedAt ?? earlier.expiresAt));
    if (quarantineAfter === 0 || fresh.length < quarantineAfter) return [];
    return [
      {
        testId,
        ticket: earlier?.ticket ?? '',
        reason: `flaked ${counted(fresh.length, 'time')} on the default branch`,
        source: 'policy',
        addedAt: now,
        expiresAt: new Date(now.getTime() + quarantineDays * DAY_MS),
        ways: distinctWays(fresh.map(({ way }) => way)),
        passes: 0,
      },
    ];
  });
  return [...released, ...added];
}

/** Whether it is what the default branch's CI does by itself: applying the policy, or noting a test's first failure. */
export function isUpkeep(
  entry: QuarantineEntry,
  held: QuarantineEntry | undefined,
  hasFlaked: boolean,
  now: Date,
): boolean {
  if (held?.expiresAt.getTime() === entry.expiresAt.getTime()) {
    const terms = ({ ticket, source, disabled, ways }: QuarantineEntry): string =>
      JSON.stringify([ticket, source, disabled === true, held.ways.length > 0 && ways]);
    return terms(held) === terms(entry) && (entry.releasedAt ? held.passes > 0 : !held.releasedAt);
  }
  const isFree = held?.source !== 'manual' || !isInForce(held, now);
  const isBounded = entry.expiresAt.getTime() <= now.getTime() + LONGEST_QUARANTINE_DAYS * DAY_MS;
  return entry.source === 'policy' && !entry.disabled && hasFlaked && isFree && isBounded;
}
