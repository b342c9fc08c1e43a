import { unique } from '../model/collections.ts';

/** What a language says of one file's content. It holds no path, so it is cached by content alone. */
export interface Outline {
  imports: Import[];
  /** What runs when the file is loaded. */
  load: Code;
  /** Top-level names whose code runs only where the name is used. Each name comes once. */
  definitions: Definition[];
  /** For a compiled language. */
  unit?: Unit;
  /** Why the file could not be read. It may then import and do anything. */
  problem?: string;
}

/** What a compiler and a runner need to know of a file, and cannot tell from its path. */
export interface Unit {
  /** The package that it says it is in. */
  scope: string;
  /** Its top-level types, where other files find it by those. */
  types?: string[];
  /** The types that it names, plain or qualified, where no import need say so. */
  mentions?: string[];
  /** The functions or classes that a runner may take for tests. */
  tests?: string[];
  /** The condition under which it is compiled. */
  condition?: string;
}

export interface Code {
  /** Top-level names that it mentions, with the attributes taken from them: `cart`, `shop.tax.rate`. */
  uses?: string[];
  /** The imports that it executes, as positions in the outline's list. */
  imports?: number[];
  can?: Ability[];
  /** Its string literals that could be a path, a part of one, or a glob. */
  paths?: string[];
}

/** The first name of a dotted one. */
export function rootOf(chain: string): string {
  const dot = chain.indexOf('.');
  return dot < 0 ? chain : chain.slice(0, dot);
}

/** The names that these imports bind. */
export function namesBoundBy(imports: readonly Import[]): string[] {
  return imports.flatMap(({ names = [] }) => names.map(([local]) => local));
}

/** Code that runs only where its file is started as a program. */
export const MAIN = '__main__';
/** A file's doctests, which run only where a runner collects them. */
export const EXAMPLES = '>>>';

export interface Definition extends Code {
  name: string;
}

export interface Import {
  specifier: string;
  /**
   * - `type`: erased before the code runs.
   * - `mention`: a string that may name a module, and means nothing if it does not.
   * - `mock`: may be served from `__mocks__`.
   * - `glob`: the specifier is a pattern, and every match may be loaded.
   * - `presence`: the file need only exist, because a compiler looks for it.
   */
  kind?: 'type' | 'mention' | 'mock' | 'glob' | 'presence';
  /** The top-level names that it binds. An imported name of '' is the module itself. */
  names?: [local: string, imported: string][];
  /** It passes on every name of the module: `from m import *`, `export * from 'm'`. */
  star?: true;
  /** The module is handed to code that we do not follow, so all of it may be used. */
  whole?: true;
  /** Patterns that a glob leaves out. */
  excludes?: string[];
}

/** The ways in which code can depend on a file without importing it by name. */
export type Ability =
  /** Opens a file whose path is not a plain literal. */
  | 'read'
  /** Lists a folder, so it may find files that nothing names. */
  | 'list'
  /** Works out a path from its own folder. */
  | 'locate'
  /** Works out a path from a place that may be anywhere: the working directory, or another module's. */
  | 'roam'
  /** Goes up from a path. */
  | 'climb'
  /** Starts a process that may run the repository's code. */
  | 'spawn'
  /** Imports or evaluates code by a computed name. */
  | 'import'
  /** Looks up its own file's top-level names by computed name. */
  | 'reflect'
  /** Looks up names in any module that is loaded. */
  | 'peek'
  /** Reads the source text of loaded code. */
  | 'source'
  /** Changes where imports are searched for. */
  | 'reroute';

/** Hashes of what a file means, free of comments and layout. Two of them give a change. */
export interface Fingerprint {
  load: string;
  definitions: [name: string, hash: string][];
  /** Everything that a type checker sees, where that is more than the rest. */
  types?: string;
  /** It declares types for files that never import it. */
  isAmbient?: true;
  /** The condition under which it is compiled. */
  condition?: string;
  problem?: string;
}

/** Gathers a `Code` without repeats. */
export class CodeBuilder {
  readonly uses = new Set<string>();
  readonly imports = new Set<number>();
  readonly can = new Set<Ability>();
  readonly strings = new Set<string>();
  /** It uses a library for paths. */
  mentionsPaths = false;
  /** It takes the parent of something, which is a folder only if the file handles paths. */
  takesParent = false;
  #mentionsDot = false;

  get handlesPaths(): boolean {
    return this.mentionsPaths || PATH_ABILITIES.some((ability) => this.can.has(ability));
  }

  /** Any word may be a folder's name, but only where the file handles paths is that worth keeping. */
  build(uses: Iterable<string>, inFileThatHandlesPaths: boolean): Code {
    if (this.#mentionsDot && this.can.has('list')) this.can.add('roam');
    if (this.takesParent && inFileThatHandlesPaths) this.can.add('climb');
    const paths = [...this.strings].filter((text) => inFileThatHandlesPaths || NAMES_A_PATH.test(text));
    const code: Required<Code> = {
      uses: unique(uses),
      imports: [...this.imports],
      can: [...this.can],
      paths,
    };
    return Object.fromEntries(Object.entries(code).filter(([, items]) => items.length > 0));
  }

  /** A bare word that is joined into a path gets a slash, which tells it from any other word. */
  addPathPart(text: string): void {
    if (/^[\w-]+$/.test(text)) this.strings.add(`${text}/`);
  }

  addString(text: string): void {
    if (/^\.\.(?:\/\.\.)*\/?$/.test(text)) this.takesParent = true;
    if (text === '.' || text === './') this.#mentionsDot = true;
    if (text.length <= 200 && COULD_BE_A_PATH.test(text) && !/^https?:/.test(text)) this.strings.add(text);
  }
}

const PATH_ABILITIES: readonly Ability[] = ['read', 'list', 'locate', 'roam'];
/** At most four words, with a letter or a star, and no sign of markup or code. */
const COULD_BE_A_PATH = /^(?!(?:[^ ]* ){4})(?=.*[\p{L}*])[^\n\t<>|"=;]+$/u;
/** `rates.csv`, `../data`, `data/rates`, `LICENSE`, `Makefile`. */
const NAMES_A_PATH =
  /\.[A-Za-z]\w{0,11}$|^(?:\.{1,2}\/)+[\w.-]|^[\w.-]+\/[\w./*-]*$|^[A-Z]{6,}$|^[A-Z][a-z]+file$/;
