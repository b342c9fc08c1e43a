/** What an edit to a manifest or lockfile does. No effects means that no key of consequence changed. */
export type ManifestEffect = ProjectEffect | PackageEffect;

/** Affects every test of the language that lives in `dir` or loads code from it. */
export interface ProjectEffect {
  kind: 'project';
  dir: string;
  /** A clause that follows the file's name: `changed "exports"`, `does not parse`. */
  reason: string;
}

/** An installed package that changed, or that depends, however indirectly, on one that did. */
export interface PackageEffect {
  kind: 'package';
  /** Code in this folder gets its packages from the manifest. */
  dir: string;
  name: string;
  /** What code imports it as; undefined where that is not known, so that it could be any package. */
  importNames: string[] | undefined;
  /**
   * - `library`: in use only where something imports it, or imports a package that depends on it.
   * - `top-level`: the project asks for it by name, so if no code imports it, something may load it unseen.
   * - `plugin`: loads itself into the test process, as pytest plugins do.
   * - `types`: matters only where tests are type-checked.
   */
  role: 'library' | 'top-level' | 'plugin' | 'types';
  /** A clause that follows the file's name: `bumps padlet 1.0 → 1.1, which framekit depends on`. */
  reason: string;
}
