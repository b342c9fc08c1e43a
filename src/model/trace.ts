/** Something that a test can use: a kind, a path from the repository's root or '', and a detail. */
export type Input = [kind: InputKind, path: string, detail: string];

export type InputKind =
  /** The body of the function whose id is the detail. */
  | 'function'
  /** What runs when the file is loaded. */
  | 'load'
  /** A module that was got by a computed name, or by a package. Any of its names may have been used. */
  | 'module'
  /** Those of a module that an import hook has loaded, and may enforce. */
  | 'annotations'
  /** A file whose functions could not be told apart. */
  | 'all'
  | 'read'
  | 'list'
  | 'probe'
  /** Everything in a folder and below it. */
  | 'tree'
  | 'package'
  /** A module that was looked for and not found. */
  | 'missing'
  /** A name that no source spells: one in generated code, or the `__all__` of a star import. */
  | 'word'
  | 'variable'
  | 'network'
  /** A child process that left no trace. The detail is its command. */
  | 'program'
  /** Code that can open files unseen. */
  | 'native'
  /** A gap in the trace. The detail says why. */
  | 'unseen'
  /** Not used, but found: a class whose making runs no code. A mixed one has a base from elsewhere. */
  | 'own class'
  | 'mixed class'
  | SpanKind;

/** Work that tests share: the runner's start and end, a file's collection, a fixture, a cache's filling, a child. */
export type SpanKind = 'startup' | 'file' | 'fixture' | 'kept' | 'child';

/** The traces of one run of one suite. It never changes; how much of it still holds is worked out on use. */
export interface Recording {
  tree: RecordedTree;
  /** The content id of each used file that git ignores, or null. A folder, with its slash, has that of its listing. */
  ignored: [path: string, id: string | null][];
  /** A hash of each environment variable that was read. */
  variables: [name: string, hash: string][];
  /** A hash of the checkout's place and of all the variables. A pass is reused only where it is the same. */
  surroundings: string;
  inputs: Input[];
  files: TracedFile[];
  users(): Users;
}

/** The tree that was tested, as a commit and the files that differed from it. */
export interface RecordedTree {
  commit: string | null;
  edits: [path: string, id: string | null][];
}

/** The id of a file that changed while the tests ran. It matches no content. */
export const UNKNOWN_CONTENT = 'f'.repeat(40);

/** A test file with every test that it held. A runner that is traced by file has one test, named ''. */
export interface TracedFile {
  path: string;
  /** The input that stands for its collection. */
  node: number;
  names: string[];
  /** One letter of `TRACE_STATE` for each name. */
  states: string;
  ms: number[];
}

export const TRACE_STATE = { passed: 'p', skipped: 's', none: '-' } as const;

/**
 * Who uses each node. The inputs come first, and then the tests, file by file. The users of input `n` lie from
 * `starts[n]` to `starts[n + 1]`, each as its distance from the one before, which packs well.
 */
export interface Users {
  starts: Uint32Array;
  steps: Int32Array;
}

export function usersOf({ starts, steps }: Users, node: number): number[] {
  let user = 0;
  return Array.from(steps.subarray(starts[node], starts[node + 1]), (step) => (user += step));
}

/** Without functions, the file was only loaded or read. */
export interface UsedFile {
  file: string;
  functions: string[];
}

/** Which files each test ran, as another tool measured it. A file's users are places in `tests`. */
export interface TestCoverage {
  inputs: string[];
  tests: string[];
  /** The commit on which each test was measured. */
  commits: string[];
  users(): Users;
}

/** In a probe's log, a function is given by a `line`: its first, minus that for a lambda, 0 for the main block. */
export type LoggedInput = Input | ['line', path: string, line: number] | ['test', path: string, name: string];

/** What a probe writes, one to a line, to a log of its own for each process or thread. */
export type TraceEvent =
  /** Gives an input the log's next number. */
  | ['input', ...LoggedInput]
  /** `clock` is the number of `saved` events that came before the span's end. */
  | ['uses', user: number, used: number[], clock: number]
  /** A function saved a result, and this went into it that had gone into none before. */
  | ['saved', keeper: number, used: number[]]
  | ['used', user: LoggedInput, used: LoggedInput]
  /** A script ran, but for the functions between each pair of offsets. `code` names a file with its text. */
  | ['ran', user: LoggedInput, path: string, code: string, unentered: number[]]
  /** A script of an installed package ran. The path is absolute. */
  | ['package file', name: string, path: string]
  /** Each test of a file, with the name under which its trace is kept. */
  | ['plan', path: string, tests: [name: string, unit: string][]]
  | ['ended', path: string, name: string]
  | ['started', token: string, folder: string, command: string[]]
  /** The log is that of a child, and holds all that it did. */
  | ['child', token: string]
  /** A log without this line is not to be trusted. */
  | ['finished'];

/** What a tracer whose tests share a process must be told of a file's caches. */
export interface Keepers {
  /** By the first line of each function that saves its results. Without `lines`, all of it does the work. */
  functions: Record<number, { lines?: number[]; isPerObject?: true; lingers?: true }>;
  /** The names of functions from other files that this one wraps in a cache. */
  wraps: string[];
}

/** In a function's id, for one that has no name. */
export const UNNAMED = '(anonymous)';

/** A function as people read it: its id, less the numbers that tell namesakes apart. */
export function nameOfRoutine(id: string): string {
  return id.replace(/#\d+/g, '');
}
