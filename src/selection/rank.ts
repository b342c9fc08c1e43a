import { type Cause, EVIDENCE, type Selection } from '../model/selection.ts';
import type { Suite } from '../model/suite.ts';

export interface RankedTest extends Cause {
  file: string;
  /** Absent where the whole file runs. */
  name?: string;
  suite: Suite;
}

/** The selected tests, those that the change reaches most directly first. */
export function rankTests({ suites }: Selection): RankedTest[] {
  const tests = suites.flatMap(({ suite, selected, parts }) =>
    [...selected].flatMap(([file, cause]): RankedTest[] => {
      const part = parts.get(file);
      return part
        ? [...part.selected].map(([name, own]) => ({ ...own, file, name, suite }))
        : [{ ...cause, file, suite }];
    }),
  );
  return tests.sort(
    (one, other) =>
      EVIDENCE.indexOf(one.evidence) - EVIDENCE.indexOf(other.evidence) ||
      one.chain.length - other.chain.length ||
      (one.file < other.file ? -1 : Number(one.file > other.file)),
  );
}
