// What coverage and traces say of a list of changed files, with no source to look at.
import { parentOf, upFrom } from '../../model/paths.ts';
import { testId } from '../../model/result.ts';
import { type Input, type Recording, type TestCoverage, TRACE_STATE, usersOf } from '../../model/trace.ts';
import { TraceGraph } from '../traces/trace-graph.ts';

export class Evidence {
  /** For each test that is known: whether it is shown to use none of the changed files. */
  readonly isClear = new Map<string, boolean>();
  /** The files whose trace is one for all of their tests. */
  readonly wholeFiles = new Set<string>();
  /** The changed files that some test is known to use. */
  readonly used = new Set<string>();
  readonly #changed: ReadonlySet<string>;

  constructor(changed: readonly string[]) {
    this.#changed = new Set(changed);
  }

  /** @param base where it is given, a test that was measured on another commit is not clear */
  addCoverage({ inputs, tests, commits, users }: TestCoverage, base?: string): void {
    const edges = users();
    const isClear = new Uint8Array(tests.length);
    // A test with no file at all was not measured.
    for (let node = 0, at = 0; node < inputs.length; node++) {
      for (let user = 0; at < (edges.starts[node + 1] as number); at++) {
        user += edges.steps[at] as number;
        isClear[user] = 1;
      }
    }
    inputs.forEach((file, node) => {
      if (!this.#changed.has(file)) return;
      this.used.add(file);
      for (const user of usersOf(edges, node)) isClear[user] = 0;
    });
    for (const [at, test] of tests.entries())
      this.#note(test, isClear[at] === 1 && (base === undefined || commits[at] === base));
  }

  /** @param recordings those of one suite in one environment, newest first */
  addTraces(recordings: readonly Recording[]): void {
    const unitsByFile = new Map<string, Map<string, boolean | undefined>>();
    // An older trace does not know of an import that a module has gained since.
    const reachedModules = new Set<string>();
    const touches = this.#toucher();
    for (const recording of recordings) {
      const graph = new TraceGraph(recording);
      const isSeed = (input: Input): boolean =>
        touches(input) || (input[0] === 'load' && reachedModules.has(input[1]));
      const reach = graph.reach(recording.inputs.flatMap((input, node) => (isSeed(input) ? node : [])));
      for (const [node, [, path]] of graph.all('load')) if (reach.has(node)) reachedModules.add(path);
      for (const { path, names, states, ms, first } of graph.files.values()) {
        const units = unitsByFile.get(path) ?? new Map(names.map((name) => [name, undefined]));
        unitsByFile.set(path, units);
        names.forEach((name, at) => {
          const hasRun = states[at] !== TRACE_STATE.none || (ms[at] ?? 0) > 0 || name === '';
          if (!hasRun || !units.has(name) || units.get(name) !== undefined) return;
          units.set(name, states[at] === TRACE_STATE.passed && !reach.has(first + at));
        });
      }
    }
    for (const [file, units] of unitsByFile) {
      if (units.has('')) this.wholeFiles.add(file);
      for (const [name, isClear = false] of units) this.#note(testId(file, name), isClear);
    }
  }

  /** Where sources disagree, the test runs. */
  #note(test: string, isClear: boolean): void {
    this.isClear.set(test, isClear && this.isClear.get(test) !== false);
  }

  /** Whether a file was edited, added or deleted is not known, so it counts as all three. */
  #toucher(): (input: Input) => boolean {
    const entries = new Set([...this.#changed].flatMap(upFrom));
    const parents = new Set([...this.#changed].map(parentOf));
    return ([kind, path]) => {
      switch (kind) {
        case 'function':
        case 'load':
        case 'module':
        case 'all':
        case 'read':
          if (this.#changed.has(path) && !COMPILED.test(path)) this.used.add(path);
          return this.#changed.has(path);
        case 'probe':
          return this.#changed.has(path);
        case 'list':
          return parents.has(path);
        case 'tree':
          return entries.has(path);
        case 'native':
          return [...this.#changed].some((file) => !SCRIPT.test(file));
        default:
          return kind === 'program' || kind === 'unseen';
      }
    };
  }
}

/** A test can depend on a constant or a type in these and enter nothing there, so only the source could clear it. */
const COMPILED = /\.(?:go|java|kt|scala|groovy)$/;
const SCRIPT = /\.(?:py|[cm]?[jt]sx?)$/;
