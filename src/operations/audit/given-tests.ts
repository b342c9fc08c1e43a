// Selections that thresher did not make.
import { resolve } from 'node:path';
import { toRepositoryPath } from '../../checkout/checkout.ts';
import { getOrCreate } from '../../model/collections.ts';
import { ThresherError } from '../../model/errors.ts';
import { nameInId } from '../../model/result.ts';
import type { Cause, Part, Selection, SuiteSelection } from '../../model/selection.ts';
import { capture } from '../../system/process.ts';
import type { Plan } from '../plan.ts';

const NAMED: Cause = { evidence: 'rule', reason: 'was named by the selector', chain: [] };
const NOT_NAMED = 'the selector did not name it';

/** Narrows a selection of everything to some files or IDs. The `known` IDs beside them are skipped. */
export function keepOnly(
  everything: Selection,
  ids: readonly string[],
  known: readonly string[] = [],
): Selection {
  const fileOf = (id: string): string => id.replace(/::.*| \[[^\]]*\]$/s, '');
  const wanted = new Set(ids);
  const files = new Set(ids.map(fileOf));
  const parts = new Map<string, Part>();
  for (const id of [...ids, ...known]) {
    const file = fileOf(id);
    if (!files.has(file) || wanted.has(file)) continue;
    const part = getOrCreate(parts, file, () => ({ selected: new Map(), skipped: new Map(), skippedMs: 0 }));
    if (wanted.has(id)) part.selected.set(nameInId(id, file), NAMED);
    else part.skipped.set(nameInId(id, file), NOT_NAMED);
  }
  const narrow = ({ suite, selected, worth }: SuiteSelection): SuiteSelection => ({
    suite,
    worth,
    selected: new Map([...selected.keys()].flatMap((file) => (files.has(file) ? [[file, NAMED]] : []))),
    skipped: new Map([...selected.keys()].flatMap((file) => (files.has(file) ? [] : [[file, NOT_NAMED]]))),
    parts: new Map([...parts].filter(([file]) => selected.has(file))),
  });
  return { mode: 'selective', reason: NAMED.reason, suites: everything.suites.map(narrow) };
}

export async function askSelector(
  { survey, selection }: Plan,
  command: string,
  base: string,
): Promise<Selection> {
  const { root } = survey.repository;
  const { status, stdout, stderr, problem } = await capture({
    argv: ['sh', '-c', command],
    cwd: root,
    env: { THRESHER_BASE_REF: base },
    signal: survey.signal,
  });
  if (status !== 0)
    throw new ThresherError(
      'usage',
      `--selector ${problem ?? `exited with ${status}`}. ${stderr.trim()}`.trim(),
    );
  const lines = stdout.toString().split(/\r?\n/);
  return keepOnly(
    selection,
    lines.flatMap((line) => toRepositoryPath(root, resolve(root, line.trim())) || []),
  );
}
