// Advice from the names in a diff and a list, with no code to read.
import { isSetting, isSource } from '../../change/roles.ts';
import { isDocument, isTestSide } from '../../model/test-side.ts';
import { counted, listed } from '../../model/wording.ts';
import type { DiffedFile } from '../../reports/diff.ts';
import { testsNamedAfter } from '../../selection/listed/by-test-names.ts';
import { type Advice, raise } from './advice.ts';

export type Changed = Pick<DiffedFile, 'path' | 'status'> & Partial<DiffedFile>;

export function adviseByNames(changed: readonly Changed[], tests: readonly string[]): Advice {
  const gone = new Set(changed.flatMap(({ path, status }) => (status === 'deleted' ? path : [])));
  const known = tests.filter((test) => !gone.has(test));
  const advice: Advice = { required: new Map(), recommended: new Map(), known, untested: [], reasoning: [] };
  const settings = changed.map(({ path }) => path).filter(isSetting);
  const others = changed
    .filter(({ path, isBinary }) => !isSetting(path) && !isDocument(path) && (!isBinary || isTestSide(path)))
    .map(({ path }) => path);
  const unmatched: string[] = [];
  for (const [path, matches] of testsNamedAfter(others, known)) {
    if (matches.length === 0) unmatched.push(path);
    for (const test of matches.filter((one) => !gone.has(one)))
      raise(advice, 'required', test, test === path ? 'changed' : `is named after ${path}`);
  }
  advice.untested = unmatched.filter((path) => isSource(path) && !isTestSide(path) && !gone.has(path));

  const doubt =
    (settings.length > 0 && `${listed(settings)} can affect any test`) ||
    (unmatched.length > 0 && `no test is named after ${listed(unmatched)}`);
  if (doubt) for (const test of known) raise(advice, 'recommended', test, doubt);
  advice.reasoning.push(
    others.length + settings.length === 0 && changed.length > 0
      ? 'Only documents or binary files changed, and by names alone no test needs them.'
      : `By names alone, which miss a test that is called otherwise: ${counted(advice.required.size, 'test file')} required for ${counted(changed.length, 'changed file')}.`,
    ...(doubt ? [`The rest are recommended, because ${doubt}.`] : []),
  );
  return advice;
}
