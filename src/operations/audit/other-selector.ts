// A selection that another tool made.
import { resolve } from 'node:path';
import { toRepositoryPath } from '../../checkout/checkout.ts';
import { ThresherError } from '../../model/errors.ts';
import type { Cause, Selection, SuiteSelection } from '../../model/selection.ts';
import { capture } from '../../system/process.ts';
import type { Plan } from '../select/plan.ts';

const NAMED: Cause = { evidence: 'rule', reason: 'was named by the selector', chain: [] };
const NOT_NAMED = 'the selector did not name it';

function keepOnly(everything: Selection, files: ReadonlySet<string>): Selection {
  const narrow = ({ suite, selected, worth }: SuiteSelection): SuiteSelection => ({
    suite,
    worth,
    selected: new Map([...selected.keys()].flatMap((file) => (files.has(file) ? [[file, NAMED]] : []))),
    skipped: new Map([...selected.keys()].flatMap((file) => (files.has(file) ? [] : [[file, NOT_NAMED]]))),
    parts: new Map(),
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
    new Set(lines.flatMap((line) => toRepositoryPath(root, resolve(root, line.trim())) || [])),
  );
}
