// Finds what became of a failing test in another run.
import { isFailure, nameInId, type TestName, type TestResult } from '../model/result.ts';
import { isSameWay, type Way } from '../model/signature.ts';
import type { Recheck } from '../model/triage.ts';

/** Undefined where the run says nothing of the test. */
export function outcomeIn(
  results: readonly TestResult[],
  test: TestName,
  way: Way,
): Recheck['outcome'] | undefined {
  const found = counterpartsOf(results, test);
  const failures = found.filter(({ outcome }) => isFailure(outcome));
  if (failures.length > 0)
    return failures.some((result) => result.way && isSameWay(result.way, way))
      ? 'failed'
      : 'failed otherwise';
  if (found.some(({ outcome }) => outcome === 'passed')) return 'passed';
  // A file that loads has no result of its own, and one that does not has none for its tests.
  const ofFile = results.filter(({ file }) => file !== undefined && file === test.file);
  if (test.id === test.file) return ofFile.length > 0 ? 'passed' : undefined;
  return ofFile.some(({ id, outcome }) => id === test.file && isFailure(outcome))
    ? 'failed otherwise'
    : undefined;
}

/**
 * A result that could not be mapped to a file has the ID `suite::classname.name`. It is matched by its name, and only
 * where one test has it.
 */
function counterpartsOf(results: readonly TestResult[], { id, file }: TestName): TestResult[] {
  const exact = results.filter((result) => result.id === id);
  if (exact.length > 0 || file !== undefined) return exact;
  const nameOf = (result: TestResult): string => nameInId(result.id, result.file ?? '').replace(/\(\)$/, '');
  const spelled = id.replace(/\(\)$/, '');
  const named = results.filter((result) => {
    const name = result.file === undefined ? '' : nameOf(result);
    return name !== '' && [`.${name}`, `. ${name}`, `::${name}`].some((ending) => spelled.endsWith(ending));
  });
  return named.length === 1 ? named : [];
}
