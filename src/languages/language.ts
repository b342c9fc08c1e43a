import type { ImportSettings, LanguageName, Suite } from '../model/suite.ts';
import type { Anatomy, Taking } from './anatomy.ts';
import type { FaultMaker } from './fault-maker.ts';
import type { FileTree } from './file-tree.ts';
import type { Manifests } from './manifests.ts';
import type { Ability, Fingerprint, Import, Outline } from './outline.ts';

export interface Language {
  name: LanguageName;
  owns(path: string): boolean;
  /** Other files that can be outlined where a runner lists them as tests. */
  runsAsTest?(path: string): boolean;
  /** The files that make a folder a project. */
  projectFiles: readonly string[];
  manifests: Manifests;
  /** The part of a path that decides how its content is read. With the content, it keys the cache. */
  dialect(path: string): string;
  outline(text: string, dialect: string): Outline;
  fingerprint(text: string, dialect: string): Fingerprint;
  dissect(text: string, dialect: string): Anatomy;
  /** Loaded only by an audit. */
  faultMaker(): Promise<FaultMaker>;
  /**
   * For a language whose reader accepts more than its compiler does: asks the compiler, and gives for each
   * file '' or what is wrong with it. Undefined where the compiler cannot be asked.
   */
  compile?(interpreter: string | undefined, root: string, paths: string[]): Promise<string[] | undefined>;
  /** For a language in which a new lookup at load can be shown to succeed without running the module. */
  checkLoads?: LoadCheck;
  /** Frameworks find top-level names by convention, and runners collect the names that a test imports. */
  findsNamesByConvention: boolean;
  /** Its tracer must be told where results are saved, since one test can get what another made. */
  tracerNeedsKeepers: boolean;
  /** A compiler checks every name, and no file runs just for being there. Its runners build what a change reaches. */
  isCompiled?: boolean;
  /** For a language whose packages load as a whole: the files that are loaded wherever this one is. */
  loadedWith?(path: string, tree: FileTree): string[];
  /** For a language that is traced by file: every skip in this text holds on any machine. */
  skipsForGood?(text: string): boolean;
  /** The definition that answers for names which a module does not have. */
  fallbackName?: string;
  /** The name that stands for the whole module where the module does not define it. */
  wholeName?: string;
  createResolver(
    tree: FileTree,
    settings: ImportSettings,
    suite: ResolvedSuite,
    outlineOf: OutlineOf,
  ): Resolver;
  /** For a language whose resolver lists the standard library among packages. */
  isStandard?(name: string): boolean;
  /** What an installed package may do with the repository's files. */
  abilitiesOfPackage(name: string): Ability[];
  /** What an imported file that is not of this language, such as a style sheet, may bring in. */
  abilitiesOfAsset?(path: string): Ability[];
}

export type ResolvedSuite = Pick<Suite, 'dir' | 'groups' | 'build'>;

/** Undefined for a file that is not there. */
export type OutlineOf = (path: string) => Outline | undefined;

/** One of a step's `lookups`, which its file has not evaluated before. */
export interface Doubt {
  path: string;
  line: number;
  lookup: string;
  takes?: Taking;
  /** The import was removed, and the doubt is whether anything needed it. */
  isGone?: true;
}

export interface LoadSetting {
  interpreter: string | undefined;
  root: string;
  /** The folders in which modules are looked for. */
  roots: string[];
}

/** Answers for each doubt, and names the files that it read. Undefined where it could not be asked. */
export type LoadCheck = (
  setting: LoadSetting,
  doubts: readonly Doubt[],
) => Promise<{ proven: boolean[]; files: string[] } | undefined>;

export interface Resolver {
  /** @param isRerouted code has changed where imports are searched for, so unlikely places count too */
  resolve(from: string, entry: Import, isRerouted?: boolean): Resolution;
  /** Where modules nest as attributes do: the import of `name` inside this one, if there is such a module. */
  submodule?(from: string, entry: Import, name: string, isRerouted?: boolean): Import | undefined;
  /** The modules that a star import loads besides the one it names. */
  loadedByStar?(resolution: Resolution): string[];
  /** The files that say how this one is compiled. */
  settingsOf?(path: string): readonly string[];
  /** The modules in one of a resolution's `folders`. */
  modulesIn?(folder: string): string[];
  /** Files that installed packages may load because a manifest registers them. */
  registeredFiles?(): string[];
}

/** Every file that the import could be, before the change or after it. */
export interface Resolution {
  files: string[];
  /** Loaded on the way to them, as a package's `__init__.py` is. */
  parents?: string[];
  /** Folders whose modules are in reach of whoever holds this one. */
  folders?: string[];
  /** For a mention that goes on past the module: the name that it takes from it. */
  takes?: string;
  /** Files that stand in for what could not be seen, such as the sources of built output. All may be used. */
  standIns?: string[];
  /** Other files that go into that output: its build's settings and assets. */
  buildInputs?: string[];
  /** Files that are compiled in as they are, so that every byte counts. */
  embedded?: string[];
  /** Sources that their conditions keep out of the build, as things stand. */
  unbuilt?: string[];
  /** Installed packages, by their import names. */
  packages?: string[];
  /** Why the import could be anything. */
  doubt?: string;
}
