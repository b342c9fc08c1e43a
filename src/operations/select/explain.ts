import { changesBehaviour, type FileChange, verbOf } from '../../model/change.ts';
import { unique } from '../../model/collections.ts';
import { ThresherError } from '../../model/errors.ts';
import { testId } from '../../model/result.ts';
import { type Cause, type Evidence, functionOf } from '../../model/selection.ts';
import { suiteLabel, testsOf } from '../../model/suite.ts';
import { counted, listed } from '../../model/wording.ts';
import { fromRoot, type Workspace } from '../workspace.ts';
import { makePlan, type Plan, type PlanRequest } from './plan.ts';

export interface Explanation {
  file: string;
  /** Absent where the answer is for the whole file. */
  name?: string;
  selected: boolean;
  evidence: Evidence | null;
  reason: string;
  /** From the change to the test. */
  chain: string[];
  /** Why no trace could decide. */
  untraced?: string;
  /** For a file of which only a part runs: the names of the tests that do, and how many do not. */
  part?: { selected: string[]; skipped: number };
  /** What each changed file amounts to. */
  changes: { file: string; summary: string }[];
}

export async function explain(
  test: string,
  request: PlanRequest,
  workspace: Workspace,
): Promise<Explanation> {
  const plan = await makePlan(request, workspace);
  const file = findTest(plan, test);
  const changes = plan.changes.map((change) => ({ file: change.path, summary: summaryOf(change) }));
  const skippedFor = (reason: string, name?: string): Explanation => ({
    file,
    name,
    selected: false,
    evidence: null,
    reason,
    chain: [],
    changes,
  });
  const selectedFor = ({ way: _, ...cause }: Cause, name?: string): Explanation => {
    const chain = cause.evidence === 'trace' ? [...cause.chain, testId(file, name ?? '')] : cause.chain;
    return { file, name, selected: true, ...cause, chain, changes };
  };

  const { suites } = plan.selection;
  const running = suites.find(({ selected }) => selected.has(file));
  const part = running?.parts.get(file);
  const name = /::(.+)/s.exec(test)?.[1];
  if (part && name) {
    const fits = ([known]: [string, unknown]): boolean =>
      known === name ||
      known === functionOf(name) ||
      functionOf(known) === name ||
      known.startsWith(`${name}::`);
    const [selected, skipped] = [[...part.selected].find(fits), [...part.skipped].find(fits)];
    if (selected) return selectedFor(selected[1], selected[0]);
    if (skipped) return skippedFor(skipped[1], name);
    throw new ThresherError(
      'usage',
      `${file} holds no test "${name}". Leave the name out to see those that are selected.`,
    );
  }
  const cause = running?.selected.get(file);
  if (cause)
    return {
      ...selectedFor(cause),
      part: part && { selected: [...part.selected.keys()], skipped: part.skipped.size },
    };
  const idle = plan.survey.suites.find((suite) => suite.leftOut && testsOf(suite).includes(file));
  const reason = suites.flatMap(({ skipped }) => skipped.get(file) ?? [])[0];
  return skippedFor(reason ?? `${idle && suiteLabel(idle)} is left out: ${idle?.leftOut}`);
}

/** By a path from here or from the root, a test's ID, or any part of a path that only one file has. */
export function findTest({ survey }: Pick<Plan, 'survey'>, test: string): string {
  const tests = unique(survey.suites.flatMap(testsOf));
  const given = (test.split('::', 1)[0] ?? '').replaceAll('\\', '/');
  const fromHere = fromRoot(survey, given);
  const exact = [fromHere, given].find((path) => path !== undefined && tests.includes(path));
  const matches = exact ? [exact] : tests.filter((path) => path.toLowerCase().includes(given.toLowerCase()));
  const [only] = matches;
  if (only !== undefined && matches.length === 1) return only;
  throw new ThresherError(
    'usage',
    matches.length === 0
      ? `"${test}" is no test file that a runner here would run. \`thresher select --all --json\` lists them.`
      : `"${test}" fits ${counted(matches.length, 'test file')}: ${listed(matches)}. Give more of the path.`,
  );
}

function summaryOf(change: FileChange): string {
  const { code, manifest, role, status } = change;
  if (manifest)
    return (
      listed(unique(manifest.effects.map(({ reason }) => reason))) || 'changed in no key that tests depend on'
    );
  if (!code) return `${verbOf(change)} (${role})`;
  if (code.problem || status !== 'edited') return code.problem ?? verbOf(change);
  if (code.load) return 'changed in what runs when it is loaded';
  // The other names are a language's own marks, such as `export total`.
  if (changesBehaviour(code)) return `changed in ${listed(code.names.filter((name) => !name.includes(' ')))}`;
  return code.types ? 'changed in types only' : 'changed in comments or layout only';
}
