// Keeps `open_failures` true to the order in which runs started, whatever order they arrive in.
import { isFailure } from '../model/result.ts';
import { digest } from '../system/files.ts';
import type { RunContent } from './packed.ts';
import { runsMatching, summariesOf, unpacked } from './runs.ts';
import { type NewRun, type OpenFailure, ownBranch } from './store.ts';
import { type Database, inBatches } from './tables.ts';

/** A late failure is checked against this many later runs. Past them it stays open, which only selects more. */
const LATER_RUNS_CHECKED = 20;

type Witness = RunContent & Pick<NewRun, 'source' | 'complete' | 'trusted' | 'ciRunId'>;
type ListedFailure = OpenFailure & { trusted: boolean };

export async function updateOpenFailures(db: Database, run: NewRun, isShared: boolean): Promise<void> {
  const { checkoutId, trusted } = run;
  if (checkoutId !== undefined) await updateList(db, { ...run, trusted: false }, isShared);
  if (checkoutId === undefined || trusted) await updateList(db, { ...run, checkoutId: undefined }, isShared);
}

/** Updates the list of the run's checkout where it has one, and else that of its branch. */
async function updateList(db: Database, run: NewRun, isShared: boolean): Promise<void> {
  const { repo, branch = '', variant, checkoutId } = run;
  const scope = { repo, branch: checkoutId === undefined ? branch : ownBranch(branch, checkoutId), variant };
  const startedAt = run.startedAt.getTime();
  const rows = await db
    .selectFrom('open_failures')
    .selectAll()
    .where((where) => where.and(scope))
    .execute();

  const closes = closedBy(
    run,
    isShared,
    rows.map((row) => row.test_id),
  );
  const closedKeys = rows
    .filter((row) => Number(row.failed_at) <= startedAt)
    .filter((row) => closes({ testId: row.test_id, file: row.file ?? undefined, trusted: row.trusted === 1 }))
    .map((row) => row.test_key);
  for (const keys of inBatches(closedKeys)) {
    await db
      .deleteFrom('open_failures')
      .where((where) => where.and(scope))
      .where('test_key', 'in', keys)
      .execute();
  }

  const known = new Map(rows.map((row) => [row.test_id, row]));
  const opened = (await failuresStillStanding(db, run, isShared)).flatMap(({ testId, file }) => {
    const row = known.get(testId);
    if (row?.trusted === 1 && mayBeForeign(run, isShared)) return [];
    // In a shared store, a trusted failure takes no time from an untrusted one, which anyone could have set.
    const earlier = isShared && run.trusted && row?.trusted === 0 ? undefined : row;
    return {
      ...scope,
      test_key: digest(testId),
      test_id: testId,
      file: file ?? null,
      trusted: Number(run.trusted || earlier?.trusted === 1),
      failed_at: Math.max(startedAt, Number(earlier?.failed_at ?? startedAt)),
    };
  });
  for (const batch of inBatches(opened)) {
    await db
      .insertInto('open_failures')
      .values(batch)
      .onConflict((conflict) =>
        conflict.columns(['repo', 'branch', 'variant', 'test_key']).doUpdateSet(({ ref }) => ({
          file: ref('excluded.file'),
          trusted: ref('excluded.trusted'),
          failed_at: (row) => row.cast<number>('excluded.failed_at', 'bigint'),
        })),
      )
      .execute();
  }
}

/** The run's failures, less those that a run which started later has already closed. */
async function failuresStillStanding(db: Database, run: NewRun, isShared: boolean): Promise<ListedFailure[]> {
  const failed = new Map(
    run.results.filter(({ outcome }) => isFailure(outcome)).map((it) => [it.id, it.file]),
  );
  let failures = [...failed].map(([testId, file]): ListedFailure => ({ testId, file, trusted: run.trusted }));
  if (failures.length === 0) return failures;
  const { repo, branch = '', variant, checkoutId } = run;
  const later = runsMatching(db, { repo, branch, variant, checkoutId }).where(
    'started_at',
    '>',
    run.startedAt.getTime(),
  );
  const witnesses = (await summariesOf(later, LATER_RUNS_CHECKED)).filter(
    (other) => other.trusted || other.checkoutId === checkoutId,
  );
  for await (const [summary, content] of unpacked(db, repo, witnesses)) {
    const closes = closedBy({ ...summary, ...content }, isShared, [...failed.keys()]);
    failures = failures.filter((failure) => !closes(failure));
  }
  return failures;
}

/** Tells whether a run shows an earlier failure of one of these tests to be over. */
function closedBy(
  run: Witness,
  isShared: boolean,
  tests: readonly string[],
): (failure: ListedFailure) => boolean {
  const { results, wholeFiles, source, complete } = run;
  // A runner also reports as skipped the tests that a filter left out, as with `thresher run -- -t NAME`.
  const areSkipsMeant = complete || source === 'record';
  const failing = new Set<string>();
  const settled = new Set<string>();
  const asked = new Set(tests);
  for (const { id, file, outcome } of results) {
    if (asked.has(id)) {
      if (isFailure(outcome)) failing.add(id);
      else if (outcome === 'passed' || areSkipsMeant) settled.add(id);
    }
    // A report has no case for "this file loaded". A test from the file shows that it did.
    if (source === 'record' && file !== undefined) settled.add(file);
  }
  const whole = new Set(wholeFiles);
  return (failure) =>
    !failing.has(failure.testId) &&
    !(failure.trusted && mayBeForeign(run, isShared)) &&
    (settled.has(failure.testId) || (failure.file !== undefined && whole.has(failure.file)));
}

/** A fork's branch may be named like the default one, and a shared store gets the runs of edited checkouts too. */
function mayBeForeign({ trusted, ciRunId }: Witness, isShared: boolean): boolean {
  return !trusted && (isShared || ciRunId !== undefined);
}
