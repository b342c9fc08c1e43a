// The list of tests, and all that is known of one.

import { addTo, getOrCreate } from '../../model/collections.ts';
import { escapeRegExp } from '../../model/patterns.ts';
import { fileInId, nameInId, type Outcome } from '../../model/result.ts';
import { functionOf } from '../../model/selection.ts';
import { nameOfRoutine, TRACE_STATE, type UsedFile, usersOf } from '../../model/trace.ts';
import { unpackRecording } from '../../store/packed-traces.ts';
import type { RunFilter, Store } from '../../store/store.ts';
import { type Quarantined, toQuarantined } from '../flaky/quarantine.ts';
import { type RunOrigin, toRunOrigin } from './history.ts';
import type { ResultIndex, TestTable } from './result-index.ts';
import { type FailureGroup, groupsOf, narrowedTo, type TestStats, toFineSeconds } from './stats.ts';

export const TEST_ORDERS = ['test', 'runs', 'failures', 'flakes', 'mean_s', 'max_s'] as const;

export interface TestQuery {
  /** Words that the ID must all hold, in any letter case. */
  search?: string;
  sort: (typeof TEST_ORDERS)[number];
  /** By default, the largest number or the first name comes first. */
  reverse?: boolean;
}

export interface TestView {
  test: string;
  /** Newest first. */
  results: (RunOrigin & { outcome: Outcome; passed_after_retry: boolean; flaked: boolean; time_s: number })[];
  groups: FailureGroup[];
  quarantine: Quarantined | null;
  runs_searched: number;
}

/** The kinds of input that tie a test to a file's content. */
const FILE_INPUTS = ['function', 'load', 'module', 'all', 'read'];

export function searchTests(
  { tests, sorted }: TestTable,
  { search = '', sort, reverse }: TestQuery,
): readonly TestStats[] {
  const byName = getOrCreate(sorted, 'test', () =>
    tests.toSorted((one, other) => (one.test < other.test ? -1 : 1)),
  );
  const inOrder =
    sort === 'test'
      ? byName
      : getOrCreate(sorted, sort, () => byName.toSorted((one, other) => other[sort] - one[sort]));
  const patterns = search.split(/\s+/).flatMap((word) => (word ? new RegExp(escapeRegExp(word), 'i') : []));
  const found =
    patterns.length > 0
      ? inOrder.filter(({ test }) => patterns.every((pattern) => pattern.test(test)))
      : inOrder;
  return reverse ? found.toReversed() : found;
}

export async function viewTest(
  store: Store,
  index: ResultIndex,
  filter: RunFilter,
  test: string,
): Promise<TestView> {
  const runs = await index.runs(filter);
  const flaked = new Set(
    (await store.flakes(narrowedTo(runs, filter))).flatMap(({ testId, runId }) =>
      testId === test ? runId : [],
    ),
  );
  const entry = (await store.quarantine(filter.repo)).find(({ testId }) => testId === test);
  return {
    test,
    results: (await index.resultsOfTest(filter.repo, runs, test)).map(
      ({ run, outcome, passedAfterRetry, ms }) => ({
        ...toRunOrigin(run),
        outcome,
        passed_after_retry: passedAfterRetry,
        flaked: flaked.has(run.id),
        time_s: toFineSeconds(ms),
      }),
    ),
    groups: groupsOf(await store.pastFailures(filter, test)),
    quarantine: entry ? toQuarantined(entry) : null,
    runs_searched: runs.length,
  };
}

/** Those with the most functions first. Undefined where the recording has no trace of the test. */
export function filesUsedBy(test: string, packed: Uint8Array): UsedFile[] | undefined {
  const { inputs, files, users } = unpackRecording(packed);
  const at = files.findIndex(({ path }) => path === fileInId(test));
  const file = files[at];
  if (!file) return undefined;
  const name = nameInId(test, file.path);
  const place = [name, functionOf(name), '']
    .map((known) => file.names.indexOf(known))
    .find((found) => found >= 0);
  if (place === undefined || file.states[place] === TRACE_STATE.none) return undefined;
  // The inputs are numbered first, and then the tests, file by file.
  const node = files.slice(0, at).reduce((sum, { names }) => sum + names.length, inputs.length + place);

  // A recording lists each input's users, and this is the other way round.
  const [edges, uses] = [users(), new Map<number, number[]>()];
  inputs.forEach((_, input) => {
    for (const user of usersOf(edges, input))
      if (user === node || user < inputs.length) addTo(uses, user, input);
  });
  const reached = new Set([node]);
  for (const user of reached) for (const input of uses.get(user) ?? []) reached.add(input);
  const used = new Map<string, Set<string>>();
  for (const [kind, path, detail] of [...reached].flatMap((input) => inputs.slice(input, input + 1))) {
    if (!FILE_INPUTS.includes(kind)) continue;
    const functions = getOrCreate(used, path, () => new Set());
    if (kind === 'function') functions.add(nameOfRoutine(detail));
  }
  return [...used]
    .map(([path, functions]) => ({ file: path, functions: [...functions].sort() }))
    .sort((one, other) => other.functions.length - one.functions.length || (one.file < other.file ? -1 : 1));
}
