// Per-test coverage from other tools, for the test files that have no trace. It adds tests freely, and spares them only
// where every difference from the code that was measured lies in a function body of a file that some test ran.
import { type Graph, type Node, Reach } from '../graph/graph.ts';
import { addTo, getOrCreate } from '../model/collections.ts';
import { fileInId, nameInId } from '../model/result.ts';
import { SKIP_REASONS, type SuiteSelection } from '../model/selection.ts';
import { type TestCoverage, usersOf } from '../model/trace.ts';

/** How the checkout differs from a commit that tests were measured on. */
export interface Drift {
  /** Less the documents. */
  paths: readonly string[];
  /** Nothing changed but the bodies of functions. */
  isInBodies: boolean;
}

export interface CoverageEvidence {
  suites: readonly TestCoverage[];
  /** By commit. One that is not in the clone has none. */
  drifts: ReadonlyMap<string, Drift>;
  /** Whether a function in the file saves its result for later callers. */
  keepsResults(file: string): boolean;
}

export interface Measured {
  /** '' for a whole file. */
  name: string;
  isClear: boolean;
  /** A changed file that it ran. */
  ran?: string;
}

/** The other runners can leave out only whole files. */
const BY_TEST = ['pytest', 'go'];

/** By test file. @param changed the files whose change can matter */
export function judgeCoverage(
  { suites, drifts, keepsResults }: CoverageEvidence,
  changed: readonly string[],
): Map<string, Measured[]> {
  const byFile = new Map<string, Measured[]>();
  const known = new Set(suites.flatMap(({ inputs }) => inputs));
  for (const { inputs, tests, commits, users } of suites) {
    const edges = users();
    const nodes = new Map(inputs.map((file, node) => [file, node]));
    const usersOfFile = (file: string): number[] =>
      nodes.has(file) ? usersOf(edges, nodes.get(file) as number) : [];
    const measured = new Set(inputs.flatMap(usersOfFile));
    const ran = new Map(changed.flatMap((file) => usersOfFile(file).map((test) => [test, file] as const)));
    const touchedSince = new Map<string, Set<number>>();
    tests.forEach((id, at) => {
      const [file, commit] = [fileInId(id), commits[at] as string];
      const drift = drifts.get(commit);
      const paths = [...(drift?.paths ?? []), ...changed];
      const touched = getOrCreate(touchedSince, commit, () => {
        if (!drift?.isInBodies || !paths.every((path) => known.has(path))) return measured;
        const users = new Set(paths.flatMap(usersOfFile));
        // Coverage credits a cache's filling to the first test alone, and others may get the result with no line run.
        const feedsCache = inputs.some(
          (input) => usersOfFile(input).some((test) => users.has(test)) && keepsResults(input),
        );
        return feedsCache ? measured : users;
      });
      const isClear = measured.has(at) && !touched.has(at) && !paths.includes(file);
      addTo(byFile, file, { name: nameInId(id, file), isClear, ran: ran.get(at) });
    });
  }
  return byFile;
}

/** For a file that the import graph alone has decided. @param isWatched all that it does shows in coverage */
export function applyCoverage(
  { suite, selected, skipped, parts }: SuiteSelection,
  file: string,
  tests: readonly Measured[],
  isWatched: boolean,
): void {
  const ran = tests.find((test) => test.ran)?.ran;
  if (ran !== undefined && skipped.delete(file))
    selected.set(file, { evidence: 'coverage', reason: `ran ${ran}, which changed`, chain: [ran, file] });
  const cause = selected.get(file);
  const unclear = new Set(tests.flatMap(({ name, isClear }) => (isClear ? [] : name)));
  const clear = tests.flatMap(({ name }) => (unclear.has(name) ? [] : name));
  if (!cause || !isWatched || clear.length === 0 || unclear.has('')) return;
  if (clear.includes('') && unclear.size === 0) {
    selected.delete(file);
    skipped.set(file, SKIP_REASONS.coverage);
  } else if (BY_TEST.includes(suite.runner)) {
    // The file still starts, for the tests that were never measured.
    const spared = new Map(clear.filter(Boolean).map((name) => [name, SKIP_REASONS.coverage]));
    parts.set(file, {
      selected: new Map([['', cause]]),
      skipped: spared,
      skippedMs: 0,
      isOpen: true,
      isLiteral: true,
    });
  }
}

/** Those that reach code which starts a process or reads source, or which could not be read. */
export function unwatchedTests(graphs: readonly Graph[]): Set<string> {
  const isBlind = ({ doubt, can = [] }: Node): boolean =>
    doubt !== undefined || can.includes('spawn') || can.includes('source');
  const reached = graphs.flatMap(({ nodes }) => new Reach().extend(nodes.filter(isBlind)));
  return new Set(reached.flatMap(({ part, file }) => (part === 'test' ? file : [])));
}
