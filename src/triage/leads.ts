// What the checkout says of a failure: how it failed, and whether the change reaches it.
import { getOrCreate } from '../model/collections.ts';
import { isFailure, type TestName, type TestResult } from '../model/result.ts';
import { choiceFor, type Selection, SKIP_REASONS } from '../model/selection.ts';
import { wayOf } from '../model/signature.ts';
import type { Link } from '../model/triage.ts';

/** Adds the way to each failure and retry. Paths lose the checkout's own, which differs from machine to machine. */
export function withWays(
  results: readonly TestResult[],
  { root, read }: { root: string; read(path: string): string | undefined },
): TestResult[] {
  const sources = new Map<string, string | undefined>();
  return results.map((result) => {
    const { outcome, message, passedAfterRetry, file } = result;
    if (!isFailure(outcome) && !(passedAfterRetry && message)) return result;
    const source = file === undefined ? undefined : getOrCreate(sources, file, read);
    return { ...result, way: wayOf(message?.replaceAll(root, '.'), file, source) };
  });
}

/** @param selection what the change alone selects, with no history, rule or reuse to add to it or take from it */
export function linkIn(selection: Selection, test: TestName): Link {
  const choice = choiceFor(selection, test);
  if (choice === SKIP_REASONS.trace)
    return { reach: 'none', isTraced: true, reason: 'its trace shows that it runs no changed code' };
  if (typeof choice === 'string') return { reach: 'none', reason: choice };
  if (!choice) return { reach: 'possible', reason: 'it is not known which files it uses' };
  const { evidence, reason } = choice;
  const reach = evidence === 'changed' || evidence === 'trace' ? 'direct' : 'indirect';
  return {
    reach: evidence === 'doubt' || evidence === 'all' ? 'possible' : reach,
    reason: `it ${reason}`,
    ...(evidence === 'trace' && { isTraced: true }),
  };
}
