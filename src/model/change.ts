import type { ManifestEffect } from './manifest.ts';
import type { LanguageName } from './suite.ts';

export interface FileChange {
  path: string;
  /** A rename is a deletion and an addition. */
  status: 'added' | 'deleted' | 'edited';
  role: FileRole;
  /** For source in a language that we know. */
  code?: CodeChange;
  /** For a manifest or a lockfile. */
  manifest?: { language: LanguageName; effects: ManifestEffect[] };
}

/**
 * What a file is to tests that do not import it.
 * - `generated`: left behind by a test run or an editor.
 * - `prose`: documentation, or the settings of a tool that no test run uses.
 * - `tooling`: decides how its project is built or tested.
 * - `foreign`: source in a language that we cannot read.
 * - `data`: anything else. Any code that opens files may open it.
 */
export type FileRole = 'generated' | 'prose' | 'tooling' | 'foreign' | 'data';

/** With `load` and `types` false and no `names`, only comments or layout changed. */
export interface CodeChange {
  language: LanguageName;
  /** What runs when the file is loaded has changed, so every importer is affected. */
  load: boolean;
  /** The top-level names whose definitions are new or different. */
  names: string[];
  types: boolean;
  isAmbient: boolean;
  /** What decides whether it is compiled at all has changed. */
  condition?: boolean;
  /** Why it could not be compared by name. */
  problem?: string;
}

export function changesBehaviour({ load, names }: CodeChange): boolean {
  return load || names.length > 0;
}

/** False for a generated file, and for an edit to comments, layout or types alone. */
export function isSubstantial({ role, code }: FileChange): boolean {
  return code ? changesBehaviour(code) : role !== 'generated';
}

/** The same, and false too for prose and for a manifest's keys of no consequence. */
export function altersBehaviour(change: FileChange): boolean {
  if (change.manifest) return change.manifest.effects.length > 0;
  return change.role !== 'prose' && isSubstantial(change);
}

/** "changed", "was added", "was deleted". */
export function verbOf({ status }: FileChange): string {
  return status === 'edited' ? 'changed' : `was ${status}`;
}
