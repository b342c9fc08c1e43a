import type { Fingerprint } from '../languages/outline.ts';
import type { CodeChange } from '../model/change.ts';
import type { LanguageName } from '../model/suite.ts';

/** A side is undefined where the file does not exist, or its content is not known. */
export function compareCode(
  language: LanguageName,
  before: Fingerprint | undefined,
  after: Fingerprint | undefined,
): CodeChange {
  const isAmbient = Boolean(before?.isAmbient || after?.isAmbient);
  if (!before || !after || before.problem || after.problem) {
    return {
      language,
      load: true,
      names: [],
      types: true,
      isAmbient,
      condition: true,
      problem: after?.problem,
    };
  }
  const old = new Map(before.definitions);
  const now = new Map(after.definitions);
  // Importing a name that is gone fails as the importer loads, whether or not the name is ever used.
  const lostAName = [...old.keys()].some((name) => !now.has(name));
  const names = [...now].filter(([name, hash]) => old.get(name) !== hash).map(([name]) => name);
  return {
    language,
    load: lostAName || before.load !== after.load,
    names,
    types: before.types !== after.types,
    isAmbient,
    condition: before.condition !== after.condition,
  };
}
