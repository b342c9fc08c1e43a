/**
 * A file taken apart as finely as a trace can tell: the bodies of its functions, and the steps of its load.
 * It holds no path, so it is cached by content alone.
 *
 * Code is tied to names by mentions:
 * - `total` is a top-level name of the same file;
 * - `:total` is a name taken from some module, and `.total` an attribute of anything;
 * - `&` before one of those says that the value is kept or handed on, and not only called;
 * - `!` says that only its being there matters, and `~` that it stands in an annotation;
 * - `@./cart` is all of the module that the specifier leads to. Python's `@cart` says only that names come from there.
 */
export interface Anatomy {
  /** Each comes after the one that it is nested in. */
  routines: Routine[];
  steps: Step[];
  /** For a language that mentions modules by specifier: all that the file imports. */
  specifiers?: string[];
  /** For such a language: it only declares and imports, in syntax that every compiler takes. */
  isQuiet?: true;
  /** The names of functions from other files that it wraps in a cache. */
  wraps?: string[];
  /** Environment variables that it may read, where no probe sees that. */
  variables?: string[];
  /** A compiler builds other files into it, or it into others, and no trace shows that. */
  compiledWith?: 'data' | 'source' | 'importers';
}

/** The body of a function, less those of the functions inside it. */
export interface Routine {
  /** `Cart.total`, unique in the file, and the same while the code around it changes. */
  id: string;
  parent?: number;
  /** Where it lies, in the unit that its language's probe reports: lines or offsets. */
  from: number;
  to: number;
  /** Where its body starts, if not at `from`. */
  body?: number;
  hash: string;
  mentions: string[];
  keeps?: Keeping;
  /** It is a test, and stores something in a global or on a class. */
  leavesState?: true;
}

/** A function that saves a result, so that a later caller gets it without doing the work. */
export interface Keeping {
  /** The lines that do the work; absent where all do. */
  lines?: number[];
  /** It is saved on the method's own object. */
  isPerObject?: true;
  /** The mentions by which code can get the result without entering the function. */
  names: string[];
  /** Those name the function, which can be handed on, and not its result. */
  isCallable?: true;
  /** Any code that has loaded the file may get the result, by ways that no name shows. */
  isHandedOn?: true;
  /** The work goes on after it has returned, in a task or a thread. */
  lingers?: true;
}

export interface Step {
  /**
   * - `binding`: only gives a value a name. A change to it, or to what it mentions, changes that name.
   * - `link`: passes a change on to its names in the same way, but an edit to it may run or break anything.
   * - `effect`: runs code, so that either one affects all that load the file.
   */
  kind: 'binding' | 'link' | 'effect';
  /** For a link or an effect: an edit to it counts by name, as one to a binding does. */
  isLoose?: true;
  hash: string;
  binds: string[];
  mentions: string[];
  /** The ids of the functions that it defines. */
  routines?: string[];
  /** The kind of its value, which others may rely on as they load. */
  shape?: string;
  /** Expressions that may fail. They are known not to where the file has evaluated them before, or by a proof. */
  lookups?: string[];
  /** Where its statement starts, for that proof. */
  line?: number;
  /** For a name that is imported. */
  source?: Source;
  /** For an import whose lookup can be proven from the files that it leads to. */
  takes?: Taking;
  /** The name of the test function that it defines, if its file is one of tests. */
  test?: string;
  /** Hashes of its annotations and of its docstring, which `hash` leaves out. */
  notes?: string;
  docs?: string;
  /** The class that it is a member of. */
  owner?: string;
  /** For a class: making it checks the fields that it inherits. */
  checksFields?: true;
  /** Every user of its owner may meet it without naming it: data, a special method, part of a protocol. */
  isImplicit?: true;
}

export interface Source {
  specifier: string;
  isStandard: boolean;
  /** What the import loads besides, if the name turns out to be that of a module. */
  inner?: string;
  /** Nothing in the file mentions the name, or a parameter has it too: a runner may be what finds it. */
  mayBeFixture?: true;
}

export interface Taking {
  specifier: string;
  /** Absent for the step that loads the module. */
  name?: string;
  /** No value uses its names, so a compiler may drop it. */
  isIdle?: true;
}

/** Mentions that stand for a way of reaching names without spelling them. */
export const REACHES = {
  ownNames: '*',
  anyModule: '@*',
  newModules: '@+',
  members: '.*',
  notes: '.*notes',
  docs: '.*docs',
  /** It looks at which modules are imported. */
  imports: '@?',
} as const;

/** Bound by a step that passes on all the names of another module. */
export const ALL_EXPORTS = ':*';

export function isClass({ shape }: Step): boolean {
  return shape?.startsWith('class ') === true;
}

export function isLocalMention(mention: string): boolean {
  return !/^[&!~]?[:.@]/.test(mention);
}

export const EMPTY_ANATOMY: Anatomy = { routines: [], steps: [] };

/** For a file that cannot be taken apart: any edit is one to its load, and it may use anything. */
export function opaqueAnatomy(hash: string): Anatomy {
  return { routines: [], steps: [{ kind: 'effect', hash, binds: [], mentions: [REACHES.anyModule] }] };
}

/** Gives out `name`, then `name#2`, and so on. */
export function createNamer(): (name: string) => string {
  const counts = new Map<string, number>();
  return (name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name}#${count}`;
  };
}
