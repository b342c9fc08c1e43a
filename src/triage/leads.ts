// What the checkout says of a failure: how it failed, whether the change reaches it, and whether it is listed as flaky.
import { getOrCreate } from '../model/collections.ts';
import { globMatcher } from '../model/globs.ts';
import { isFailure, nameInId, type TestName, type TestResult } from '../model/result.ts';
import { choiceFor, functionOf, type Selection, SKIP_REASONS } from '../model/selection.ts';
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

/** A pattern is a glob of files, or `file::name` with `*` in either half. The file may be spelled as JUnit does. */
export function listedAmong(patterns: readonly string[]): (test: TestName) => boolean {
  const matchersOf = (texts: string[]): ((test: TestName) => boolean)[] => texts.map(matcherOf);
  const included = matchersOf(patterns.filter((pattern) => !pattern.startsWith('!')));
  const excluded = matchersOf(
    patterns.flatMap((pattern) => (pattern.startsWith('!') ? pattern.slice(1) : [])),
  );
  return (test) => included.some((fits) => fits(test)) && !excluded.some((fits) => fits(test));
}

function matcherOf(pattern: string): (test: TestName) => boolean {
  const [place = '', ...names] = pattern.split('::');
  const fitsPlace = globMatcher([place]);
  const wanted = names.join('::');
  return ({ id, file = id.split('::', 1)[0] ?? '' }) => {
    const name = nameInId(id, file);
    const module = file.replace(/\.py$/, '').replaceAll('/', '.');
    const [owner, ...rest] = name.split('::');
    const spellings = [
      [file, name],
      [module, name],
      [`${module}.${owner}`, rest.join('::')],
    ] as const;
    return spellings.some(
      ([where, what]) =>
        fitsPlace(where) &&
        (!wanted || fitsStars(wanted, what) || wanted === functionOf(what) || what.startsWith(`${wanted}::`)),
    );
  };
}

/** Names hold brackets and slashes as plain text, so `*` is their only wildcard. */
function fitsStars(pattern: string, text: string): boolean {
  const [first = '', ...pieces] = pattern.split('*');
  const last = pieces.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const piece of pieces) {
    const found = at < 0 ? -1 : text.indexOf(piece, at);
    at = found < 0 ? -1 : found + piece.length;
  }
  return at >= 0 && text.slice(at).endsWith(last);
}
