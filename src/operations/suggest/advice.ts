// Which tests a change requires, which are worth running, and why.
export interface Advice {
  /** By test file, with the reason for each. */
  required: Map<string, string>;
  recommended: Map<string, string>;
  /** Every test file that was considered. */
  known: string[];
  /** Changed sources that lead to no test. */
  untested: string[];
  /** Sentences. */
  reasoning: string[];
}

/** A test only ever moves up. */
export function raise(
  advice: Advice,
  bucket: 'required' | 'recommended',
  test: string,
  reason: string,
): boolean {
  if (advice.required.has(test) || advice[bucket].has(test)) return false;
  advice.recommended.delete(test);
  advice[bucket].set(test, reason);
  return true;
}

/** Among them are the paths that a reason names. */
export function wordsIn(reason: string): string[] {
  return reason.split(/,? /);
}
