// Selection from the names of the changed files alone.
import { addTo, unique } from '../../model/collections.ts';
import { fileInId } from '../../model/result.ts';
import { functionOf } from '../../model/selection.ts';
import { isDocument } from '../../model/test-side.ts';
import { counted, grouped, listed } from '../../model/wording.ts';
import type { Evidence } from './evidence.ts';

export interface ListedChange {
  /** Undefined where the caller does not know them. */
  changed?: readonly string[];
  /** IDs or files. Without them, every test that the evidence knows. */
  tests?: readonly string[];
  evidence: Evidence;
  /** Tests whose latest result is a failure. */
  failing: readonly string[];
  isSetting(path: string): boolean;
  /** What is known to stand against all of the evidence. */
  doubts: readonly string[];
}

export interface ListedSelection {
  run_all: boolean;
  reasons: string[];
  run: string[];
  skip: string[];
  /** The changed files that no recorded test used, documents aside. */
  unknown_files: string[];
}

export function selectFromList(change: ListedChange): ListedSelection {
  const { changed = [], evidence, failing, isSetting } = change;
  const tests = change.tests ? unique(change.tests) : [...evidence.isClear.keys()];
  const settings = changed.filter(isSetting);
  const unknown = changed.filter((path) => !evidence.used.has(path) && !isDocument(path) && !isSetting(path));
  const isRecorded = evidence.isClear.size > 0;
  const reasons = [
    ...(changed.length === 0 ? ['The change is empty or not known.'] : []),
    ...change.doubts,
    ...(isRecorded || change.doubts.length > 0 ? [] : ['No coverage or trace has been recorded.']),
    ...(settings.length > 0 ? [`Settings, dependencies or the build changed: ${listed(settings)}.`] : []),
    ...(unknown.length > 0 && isRecorded ? [`Nothing shows which tests use ${listed(unknown)}.`] : []),
  ];
  if (reasons.length > 0) return { run_all: true, reasons, run: tests, skip: [], unknown_files: unknown };

  const isClear = clearance(evidence, failing, changed);
  const [run, skip]: [string[], string[]] = [[], []];
  for (const test of tests) (isClear(test) ? skip : run).push(test);
  const reason = `${grouped(run.length)} of ${counted(tests.length, 'test')} use a changed file, last failed, or have no record.`;
  return { run_all: false, reasons: [reason], run, skip, unknown_files: [] };
}

/** A test may be named in more detail than its record has, or in less: it is clear only if all that it covers is. */
function clearance(
  { isClear, wholeFiles }: Evidence,
  failing: readonly string[],
  changed: readonly string[],
): (test: string) => boolean {
  const unclear = new Set(failing.flatMap((test) => [test, functionIdOf(test), fileInId(test)]));
  // Coverage often leaves the tests' own files out.
  const doubtedFiles = new Set([...changed, ...failing.filter((test) => test === fileInId(test))]);
  let partsOf: Map<string, string[]> | undefined;
  const indexParts = (): Map<string, string[]> => {
    const parts = new Map<string, string[]>();
    for (const test of isClear.keys())
      for (const whole of [functionIdOf(test), fileInId(test)]) if (whole !== test) addTo(parts, whole, test);
    return parts;
  };
  return (test) => {
    if (unclear.has(test)) return false;
    const file = fileInId(test);
    if (doubtedFiles.has(file) || (wholeFiles.has(file) && !isClear.get(file))) return false;
    const own = isClear.get(test) ?? isClear.get(functionIdOf(test)) ?? (wholeFiles.has(file) || undefined);
    if (own !== undefined && test.includes('::')) return own;
    partsOf ??= indexParts();
    const parts = partsOf.get(test) ?? [];
    return (own ?? parts.length > 0) && parts.every((part) => isClear.get(part));
  };
}

function functionIdOf(test: string): string {
  const file = fileInId(test);
  return file + functionOf(test.slice(file.length));
}
