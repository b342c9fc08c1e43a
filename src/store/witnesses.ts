// The earlier runs that may speak of a run's failures: those on the same content, and those on its base.
import { unique } from '../model/collections.ts';
import { isFailure, type TestResult } from '../model/result.ts';
import { functionOf } from '../model/selection.ts';
import { isSameWay, type Way } from '../model/signature.ts';
import type { BaseResult, Failure } from '../model/triage.ts';
import { fileOrdersOf, isSameOrder } from './file-orders.ts';
import { failureRows, wayOfRow } from './past-failures.ts';
import { type RunQuery, runsMatching, summariesOf, unpacked } from './runs.ts';
import type { Inquiry, NewRun, RunSummary } from './store.ts';
import type { Database } from './tables.ts';

/** A run, and the id that it has or will get. */
export interface Subject {
  run: NewRun;
  id: number;
}

/** A run on the same content. */
export interface Twin {
  run: RunSummary;
  results: readonly TestResult[];
  /** The ways of its failures, by test. */
  ways: ReadonlyMap<string, Way>;
  /** It ran every test that the subject did, in the same order. */
  hasAll: boolean;
  /** The subject ran every test that it did, in the same order. */
  isWithin: boolean;
}

/** Stands for the id of a run that is not stored yet. It is PostgreSQL's highest integer. */
export const NEXT_RUN = 2 ** 31 - 1;

const MOST_TWINS = 20;
const MOST_BASE_RUNS = 2000;
/** Looking for a test that the base never had would otherwise unpack all of its history. */
const MOST_BASE_RESULTS = 1_000_000;

/**
 * The runs that were both stored and started before the subject, so that neither a later run nor a late upload can alter
 * a verdict. An untrusted run counts only for other untrusted runs on its own branch.
 */
function witnessesOf(db: Database, { run, id }: Subject): RunQuery {
  return runsMatching(db, { repo: run.repo, variant: run.variant })
    .where('id', '<', id)
    .where('started_at', '<=', run.startedAt.getTime())
    .where((where) =>
      where.or([where('trusted', '=', 1), ...(run.trusted ? [] : [where('branch', '=', run.branch ?? '')])]),
    );
}

export async function twinsOf(db: Database, subject: Subject, onlyFailing: boolean): Promise<Twin[]> {
  const { run } = subject;
  const query = witnessesOf(db, subject)
    .where((where) =>
      where.or([
        where('tree', '=', run.tree ?? ''),
        where.and([
          where('commit_id', '=', run.commit ?? ''),
          ...(run.tree === undefined ? [] : [where('tree', 'is', null)]),
        ]),
      ]),
    )
    .$if(onlyFailing, (all) => all.where('failed', '>', 0));
  const runs = (await summariesOf(query, MOST_TWINS)).filter((other) => isSameContent(run, other));
  if (runs.length === 0) return [];
  const ids = runs.map(({ id }) => id);
  const [rows, orders] = [await failureRows(db, run.repo, ids), await fileOrdersOf(db, run.repo, ids)];
  const own = rosterOf(run.results);
  const twins: Twin[] = [];
  for await (const [other, { results }] of unpacked(db, run.repo, runs)) {
    const roster = rosterOf(results);
    const isAlike = isSameOrder(run.fileOrder, orders.get(other.id));
    twins.push({
      run: other,
      results,
      ways: new Map(rows.flatMap((row) => (row.run_id === other.id ? [[row.test_id, wayOfRow(row)]] : []))),
      hasAll: isAlike && [...own].every((test) => roster.has(test)),
      isWithin: isAlike && [...roster].every((test) => own.has(test)),
    });
  }
  return twins;
}

/** Where a tree is not known, the commit stands for it; but a pull request is tested merged with its base. */
function isSameContent(one: NewRun, other: RunSummary): boolean {
  const agree = (key: 'environment' | 'baseCommit'): boolean =>
    !one[key] || !other[key] || one[key] === other[key];
  if (!agree('environment')) return false;
  if (one.tree && other.tree) return one.tree === other.tree;
  return [one, other].every(({ tree, trusted }) => trusted || !tree) && agree('baseCommit');
}

/** The tests that ran. A test's parameters may have other ids in each run, so those are told apart by their number. */
function rosterOf(results: readonly TestResult[]): Set<string> {
  const seen = new Map<string, number>();
  return new Set(
    results.map(({ id, file = '' }) => {
      const name = file + functionOf(id.slice(file.length));
      seen.set(name, (seen.get(name) ?? 0) + 1);
      return `${seen.get(name)} ${name}`;
    }),
  );
}

/** For each failing test, how it last ended on the base or one of its ancestors. */
export async function baseResultsOf(
  db: Database,
  subject: Subject,
  { baseLine, baseTree = '' }: Inquiry,
  failures: readonly Failure[],
): Promise<Map<string, BaseResult>> {
  const found = new Map<string, BaseResult>();
  if (baseLine.length === 0) return found;
  const query = witnessesOf(db, subject).where((where) =>
    where.or([
      where.and([where('trusted', '=', 1), where('commit_id', 'in', baseLine)]),
      where('tree', '=', baseTree),
    ]),
  );
  const places = new Map(baseLine.map((commit, at) => [commit, at]));
  const depthOf = ({ tree, commit = '' }: RunSummary): number =>
    tree === baseTree ? 0 : (places.get(commit) ?? 0);
  // An earlier attempt of the same job tested the change itself, not its base.
  const runs = (await summariesOf(query, MOST_BASE_RUNS))
    .filter(
      ({ ciRunId, commit }) =>
        ciRunId === undefined || ciRunId !== subject.run.ciRunId || commit !== subject.run.commit,
    )
    .sort((one, other) => depthOf(one) - depthOf(other));
  const isBaseComplete = runs.some((run) => run.complete && depthOf(run) === 0);

  const open = new Map(failures.map(({ testId, dossier }) => [testId, dossier]));
  let searched = 0;
  for await (const [run, content] of unpacked(db, subject.run.repo, runs)) {
    const outcomes = outcomesAmong(content.results, open);
    const hasFailures = [...outcomes.values()].some(isFailure);
    const rows = hasFailures ? await failureRows(db, subject.run.repo, [run.id]) : [];
    const ways = new Map(rows.map((row) => [row.test_id, row]));
    const whole = new Set(content.wholeFiles);
    for (const [id, { file = '', way }] of open) {
      const [outcome, row] = [outcomes.get(id), ways.get(id)];
      if (!outcome && !whole.has(file)) continue;
      const failing = row && (isSameWay(wayOfRow(row), way) ? 'failed' : 'failed otherwise');
      const ending = failing ?? outcome;
      const latest = found.get(id);
      // The search goes on for as long as the test failed in the same way, to find where that began.
      if (ending !== 'failed') open.delete(id);
      if (latest && ending === 'failed')
        found.set(id, { ...latest, commit: run.commit, streak: latest.streak + 1 });
      if (latest || ending === undefined || ending === 'errored') continue;
      const isCurrent = isBaseComplete || depthOf(run) === 0;
      found.set(id, { outcome: ending, runId: run.id, commit: run.commit, streak: 1, isCurrent });
    }
    searched += content.results.length;
    if (open.size === 0 || searched > MOST_BASE_RESULTS) break;
  }
  return found;
}

/** A file that loads has no result of its own; any of its tests shows that it did. */
export function outcomesAmong(
  results: readonly TestResult[],
  wanted: { has(id: string): boolean },
): Map<string, TestResult['outcome']> {
  const outcomes = new Map<string, TestResult['outcome']>();
  for (const file of unique(results.map((result) => result.file ?? '')))
    if (wanted.has(file)) outcomes.set(file, 'passed');
  for (const { id, outcome } of results)
    if (wanted.has(id) && !isFailure(outcomes.get(id) ?? 'passed')) outcomes.set(id, outcome);
  return outcomes;
}
