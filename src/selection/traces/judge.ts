// Decides each test of a file from the traces that still hold, and from the import graph where none does.
import { getOrCreate } from '../../model/collections.ts';
import { nameInId } from '../../model/result.ts';
import { type Cause, functionOf, type NamedTest, SKIP_REASONS } from '../../model/selection.ts';
import { TRACE_STATE } from '../../model/trace.ts';
import type { PlacedFile } from './trace-graph.ts';
import type { Witness } from './witness.ts';

/** A test runs for a cause, or is skipped for a reason. */
export type Verdict = Cause | string;

export interface Trial {
  file: string;
  /** Newest first. */
  witnesses: readonly Witness[];
  reuses: boolean;
  /** Applies to every test of the file, whatever its trace holds. */
  fileCause(): Cause | undefined;
  byGraph(): Cause | undefined;
  /** The test functions whose headers the change edits. */
  editedTests: ReadonlySet<string>;
  defines(test: string): boolean;
  /** The ids of the file's tests whose latest result is a failure. */
  failures: readonly string[];
  /** Gains the time of each test that a recording speaks for. */
  worth: Map<string, number>;
}

export interface JudgedTest {
  name: string;
  verdict: Verdict;
  ms: number;
  /** For a whole file: the tests that it last had. They cannot be skipped, but can be ranked. */
  lastHad?: NamedTest[];
}

interface Holder {
  witness: Witness;
  traced: PlacedFile;
  positions?: Map<string, number>;
}

/** One test named '' stands for the whole file. Undefined where no recording knows the file. */
export function judgeFile(trial: Trial): JudgedTest[] | undefined {
  const { file, witnesses } = trial;
  const holders = witnesses.flatMap((witness): Holder[] => {
    const traced = witness.graph.files.get(file);
    return traced ? [{ witness, traced }] : [];
  });
  if (holders.length === 0) return undefined;
  // Only while nothing that went into its collection has changed is it known which tests the file holds.
  const lister = holders.find(({ witness, traced }) => !witness.whyStale(file, traced.node));
  const listed = lister ? testsListedBy(lister, trial) : [];
  const failing = new Map(trial.failures.map((id) => [nameInId(id, file), id]));
  const names = new Set(listed);
  const stray = [...failing].find(([name]) => !names.has(name) && !names.has(functionOf(name)));
  if (stray) return [{ name: '', verdict: failedBefore(stray[1]), ms: 0 }];
  if (!lister) {
    const verdict = judgeUnlisted(trial, holders);
    const lastHad = typeof verdict === 'string' ? undefined : lastTests(trial, holders[0] as Holder, verdict);
    return [{ name: '', verdict, ms: 0, lastHad }];
  }

  for (const [name, id] of [...failing]) if (!names.has(name)) failing.set(functionOf(name), id);
  return listed.map((name, at) => {
    const failure = failing.get(name);
    return failure ? { name, verdict: failedBefore(failure), ms: 0 } : judgeTest(trial, holders, name, at);
  });
}

/** A function that was edited since stands for all of its tests, whichever those are now. */
function testsListedBy({ witness, traced }: Holder, { file, defines }: Trial): string[] {
  const edited = witness.testsEditedSince(file);
  if (edited.size === 0) return traced.names;
  return [...traced.names.filter((name) => !edited.has(functionOf(name))), ...[...edited].filter(defines)];
}

export function failedBefore(id: string): Cause {
  return { evidence: 'history', reason: `failed when it last ran on this branch (${id})`, chain: [] };
}

function judgeUnlisted(trial: Trial, holders: readonly Holder[]): Verdict {
  let why: string | undefined;
  for (const { witness, traced } of holders) {
    const nodes = [traced.node, ...traced.names.map((_, at) => traced.first + at)];
    const reached = nodes.find((node) => witness.causeOf(node));
    if (reached !== undefined) return witness.causeOf(reached) as Cause;
    why ??= witness.whyStale(trial.file, traced.node);
  }
  return trial.fileCause() ?? fromGraph(trial, why);
}

function lastTests({ defines }: Trial, { witness, traced }: Holder, ofFile: Cause): NamedTest[] | undefined {
  const definitions = new Map<string, boolean>();
  const tests = traced.names.flatMap((name, at): NamedTest[] => {
    if (!getOrCreate(definitions, functionOf(name), defines)) return [];
    const cause = witness.causeOf(traced.first + at) ?? ofFile;
    return [{ name, cause, ms: traced.ms[at] ?? 0, isOutdated: true }];
  });
  return tests.length > 0 ? tests : undefined;
}

function judgeTest(trial: Trial, holders: readonly Holder[], name: string, likelyAt: number): JudgedTest {
  const { file, reuses, worth } = trial;
  let valid: { witness: Witness; node: number; state: string | undefined } | undefined;
  let stale: { cause: Cause | undefined; why: string } | undefined;
  let ms = 0;
  for (const holder of holders) {
    const { witness, traced } = holder;
    const at = traced.names[likelyAt] === name ? likelyAt : positionsIn(holder).get(name);
    if (at === undefined || traced.states[at] === TRACE_STATE.none) continue;
    if (isAmong(witness.testsEditedSince(file), name)) continue;
    const node = traced.first + at;
    ms ||= traced.ms[at] ?? 0;
    const why = witness.whyStale(file, node);
    if (why) {
      // A newer recording may be from another branch, so each stale one is heard.
      stale = { cause: stale?.cause ?? witness.causeOf(node), why: stale?.why ?? why };
      continue;
    }
    const isReused = reuses && witness.isRepeatable(node);
    if (isReused || !valid) worth.set(witness.id, (worth.get(witness.id) ?? 0) + ms + 1);
    const isAffected = (): boolean => Boolean(witness.causeOf(node) ?? trial.fileCause());
    if (isReused) return { name, ms, verdict: isAffected() ? SKIP_REASONS.reuse : SKIP_REASONS.trace };
    valid ??= { witness, node, state: traced.states[at] };
    if (!reuses) break;
  }

  const edited: Cause | undefined = isAmong(trial.editedTests, name)
    ? { evidence: 'changed', reason: 'is new or was edited', chain: [file] }
    : undefined;
  const cause = edited ?? (valid ? valid.witness.causeOf(valid.node) : stale?.cause) ?? trial.fileCause();
  if (cause) return { name, ms, verdict: cause };
  if (valid?.state === TRACE_STATE.passed) return { name, ms, verdict: SKIP_REASONS.trace };
  // What made it skip itself, such as a missing service, may not hold here.
  const why = valid
    ? 'it skipped itself when it was traced'
    : (stale?.why ?? 'it has not passed while traced');
  return { name, ms, verdict: fromGraph(trial, why) };
}

function isAmong(functions: ReadonlySet<string>, name: string): boolean {
  return functions.size > 0 && functions.has(functionOf(name));
}

function fromGraph({ byGraph }: Trial, untraced: string | undefined): Verdict {
  const cause = byGraph();
  return cause ? { ...cause, untraced } : SKIP_REASONS.graph;
}

function positionsIn(holder: Holder): Map<string, number> {
  holder.positions ??= new Map(holder.traced.names.map((name, at) => [name, at]));
  return holder.positions;
}
