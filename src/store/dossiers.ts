// Gathers what history says of a run's failures, and which earlier failures the run shows to have been flakes.
import { addTo } from '../model/collections.ts';
import { countOutcomes, isFailure } from '../model/result.ts';
import { isSameWay, type Way } from '../model/signature.ts';
import {
  type Dossier,
  type Failure,
  isBuildError,
  isMassFailure,
  toFailure,
  WINDOW_DAYS,
  wayIn,
  windowStart,
} from '../model/triage.ts';
import { digest } from '../system/files.ts';
import type { Flake, Inquiry } from './store.ts';
import { type Database, inBatches } from './tables.ts';
import { baseResultsOf, outcomesAmong, type Subject, type Twin, twinsOf } from './witnesses.ts';

export interface Findings {
  /** By place among the run's results. */
  failures: Map<number, Failure>;
  /** Without a `runId`, a flake is the run's own. */
  flakes: (Omit<Flake, 'runId'> & { runId?: number })[];
}

const NO_INQUIRY: Inquiry = { baseLine: [], windowDays: WINDOW_DAYS, leads: new Map() };

export async function gatherFindings(db: Database, subject: Subject): Promise<Findings> {
  const { run } = subject;
  const { inquiry = NO_INQUIRY } = run;
  const counts = countOutcomes(run.results);
  const failures: Findings['failures'] = new Map();
  for (const [at, result] of run.results.entries())
    if (isFailure(result.outcome)) failures.set(at, toFailure(result, counts, inquiry.leads.get(result.id)));
  const failed = [...failures.values()];
  const twins = await twinsOf(db, subject, failed.length === 0);
  if (failed.length > 0) {
    const ids = new Set(failed.map(({ testId }) => testId));
    const bases = await baseResultsOf(db, subject, inquiry, failed);
    const flakes = await flakesOf(db, subject, inquiry, ids);
    const passes = passesAmong(twins, ids);
    for (const { testId, dossier } of failed) {
      const known = flakes.get(testId) ?? [];
      const sameWay = known.filter((way) => way && isSameWay(way, dossier.way)).length;
      const unknownWay = known.filter((way) => !way).length;
      const otherWay = known.length - sameWay - unknownWay;
      dossier.flakes = { sameWay, otherWay, unknownWay, windowDays: inquiry.windowDays };
      dossier.sameContent = passes.get(testId);
      dossier.base = bases.get(testId);
    }
  }
  return { failures, flakes: flakesShownBy(subject, failed, twins) };
}

/** Which tests the twin ran, compared with the subject. */
function companyOf({ hasAll, isWithin }: Twin): 'same' | 'more' | 'fewer' {
  if (!hasAll) return 'fewer';
  return isWithin ? 'same' : 'more';
}

/** For each test, its pass in the twin that is most like the subject. */
function passesAmong(twins: readonly Twin[], ids: ReadonlySet<string>): Map<string, Dossier['sameContent']> {
  const passes = new Map<string, Dossier['sameContent']>();
  for (const company of ['same', 'more', 'fewer'] as const) {
    for (const { run, results } of twins.filter((twin) => companyOf(twin) === company)) {
      for (const [id, outcome] of outcomesAmong(results, ids))
        if (outcome === 'passed' && !passes.has(id)) passes.set(id, { runId: run.id, company });
    }
  }
  return passes;
}

async function flakesOf(
  db: Database,
  { run, id }: Subject,
  { windowDays }: Inquiry,
  tests: ReadonlySet<string>,
): Promise<Map<string, (Way | undefined)[]>> {
  const startedAt = run.startedAt.getTime();
  const ways = new Map<string, (Way | undefined)[]>();
  for (const keys of inBatches([...tests].map(digest))) {
    const rows = await db
      .selectFrom('flakes')
      .select(['test_id', 'way', 'trusted', 'branch'])
      .where((where) => where.and({ repo: run.repo, variant: run.variant }))
      .where('test_key', 'in', keys)
      .where('known_at_run_id', '<', id)
      .where('seen_at', '<=', startedAt)
      .where('seen_at', '>=', windowStart(windowDays, run.startedAt)?.getTime() ?? 0)
      .execute();
    for (const { test_id, way, trusted, branch } of rows)
      if (trusted === 1 || (!run.trusted && branch === (run.branch ?? '')))
        addTo(ways, test_id, way === null ? undefined : JSON.parse(way));
  }
  return ways;
}

function flakesShownBy(
  { run }: Subject,
  failures: readonly Failure[],
  twins: readonly Twin[],
): Findings['flakes'] {
  const { branch, variant, trusted, startedAt } = run;
  const own = { branch, variant, trusted, seenAt: startedAt };
  const retried = run.results.filter(({ passedAfterRetry }) => passedAfterRetry);
  const unlucky = failures.filter(
    ({ dossier }) => !dossier.bar && (dossier.sameContent?.company ?? 'fewer') !== 'fewer',
  );
  // A pass without the tests that ran beside the failure may only show that one of them polluted it.
  const refuted = twins
    .filter((twin) => twin.isWithin && !isMassFailure(twin.run.counts))
    .flatMap(({ run: { id: runId, startedAt: seenAt }, results, ways }) => {
      const now = outcomesAmong(run.results, ways);
      return results
        .filter(
          (result) => isFailure(result.outcome) && now.get(result.id) === 'passed' && !isBuildError(result),
        )
        .map(({ id }) => ({
          ...own,
          runId,
          seenAt,
          testId: id,
          way: ways.get(id),
          proof: 'same content' as const,
        }));
    });
  return [
    ...retried.map((result) => ({
      ...own,
      testId: result.id,
      way: result.message ? wayIn(result) : undefined,
      proof: 'retry' as const,
    })),
    ...unlucky.map(({ testId, dossier }) => ({
      ...own,
      testId,
      way: dossier.way,
      proof: 'same content' as const,
    })),
    ...refuted,
  ];
}
