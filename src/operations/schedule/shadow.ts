import { messageOf } from '../../model/errors.ts';
import type { ShadowResult } from '../../model/shadow.ts';
import { applyBudget } from '../../risk/budget.ts';
import { compareShadow, type Shadow } from '../../risk/shadow.ts';
import type { NewRun } from '../../store/store.ts';
import type { TriageReport } from '../triage/report.ts';
import { type Workspace, withStore } from '../workspace.ts';
import type { Basis } from './saved.ts';

export function shadowOf({ selection, ranking, changes, budgetMs }: Basis): Shadow {
  const budgeted = budgetMs === undefined ? selection : applyBudget(selection, ranking, budgetMs).within;
  return { selected: selection, budgeted, changes, past: ranking.past };
}

/** Compares and stores. Null for a run that broke off, since a test that did not run cannot show a miss. */
export async function concludeShadow(
  { repository }: Pick<Workspace, 'repository'>,
  basis: Basis,
  run: Pick<NewRun, 'repo' | 'results'> & { id: number | undefined },
  { verdicts, problems }: TriageReport,
  warnings: string[],
): Promise<ShadowResult | null> {
  const { repo, id, results } = run;
  if (problems.length > 0) {
    warnings.push('This shadow run is not counted, because not every test ran.');
    return null;
  }
  const result = compareShadow(
    shadowOf(basis),
    results,
    new Map(verdicts.map(({ test, verdict }) => [test, verdict])),
  );
  if (id !== undefined)
    await withStore(repository, (store) => store.saveShadowResult(repo, id, result)).catch((error: unknown) =>
      warnings.push(`This shadow run is not counted. ${messageOf(error)}`),
    );
  return result;
}
