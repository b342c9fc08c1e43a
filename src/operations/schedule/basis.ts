// Where a job's selection comes from: the change, a plan that another job saved, or what a budget left over.
import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { withoutUntracked } from '../../checkout/checkout.ts';
import { clauseOf, messageOf, ThresherError } from '../../model/errors.ts';
import type { Past } from '../../model/track-record.ts';
import { digest, readText } from '../../system/files.ts';
import { codeId } from '../run-setting.ts';
import { makePlan, type Plan } from '../select/plan.ts';
import { askStore, fromRoot, type Workspace, wantsOnlyTrusted } from '../workspace.ts';
import type { ScheduleRequest } from './request.ts';
import { type Basis, readSaved, type Saved, withSuites, writeSaved } from './saved.ts';

export interface Groundwork extends Pick<Plan, 'survey' | 'warnings'> {
  basis: Basis;
  /** Names the plan that was read. */
  planDigest?: string;
  /** The plan has the budget, which then holds for all of its shards together. */
  isBudgetPlanned?: boolean;
  /** The basis is what an earlier budget left out. */
  isRest?: boolean;
}

export type Command = 'run' | 'select';

/** Each command keeps its own rest, so that looking at a budget does not forget what a run left out. */
type SavedKind = `${Command}-rest` | 'shadow';

export async function findGroundwork(
  request: ScheduleRequest & Pick<Basis, 'isShadow'>,
  given: Workspace,
  command: Command,
): Promise<Groundwork> {
  const { plan, shard, rest, isShadow } = request;
  const path = plan && resolve(given.cwd, plan);
  const own = [path && fromRoot(given, path)];
  const workspace = {
    ...given,
    checkout: given.checkout.then((checkout) => withoutUntracked(checkout, own)),
  };
  const planned =
    path && (command === 'run' || shard || rest) ? await readPlan(path, request, workspace) : undefined;
  const recalled =
    rest && !planned?.isBudgetPlanned ? await recallRest(request, workspace, command) : undefined;
  const known = recalled ?? planned;
  if (known) return known;

  const groundwork = await fromPlan(await makePlan(request, workspace), request);
  if (path) writePlan(path, plan, toSaved(groundwork, request, { ...groundwork.basis, isShadow }));
  return groundwork;
}

function writePlan(path: string, name: string, saved: Saved): void {
  try {
    if (!/^\s*(?:$|\{\s*"thresher_plan")/.test(readText(path) ?? ''))
      throw new Error('it exists, and is no plan');
    writeSaved(path, saved);
  } catch (error) {
    throw new ThresherError('usage', `The plan cannot be written to ${name}: ${messageOf(error)}.`);
  }
}

export async function fromPlan(
  { survey, selection, changes, warnings }: Plan,
  request: ScheduleRequest,
): Promise<Groundwork> {
  const { order = 'risk', variant = '', budget: budgetMs } = request;
  const stored = await askStore(survey.repository, async (store) =>
    store.past(await survey.repoName(), variant, wantsOnlyTrusted(store, survey.branches)),
  ).catch((error: unknown) => {
    const isSaid = selection.reason.includes(clauseOf(error));
    if (!isSaid) warnings.push(`The tests are ranked without their history. ${messageOf(error)}`);
  });
  const past: Past = stored ?? { records: new Map(), flakes: new Map(), fileDurations: new Map() };
  const ranking = {
    order,
    past,
    changedFiles: changes.map(({ path }) => path),
    now: survey.startedAt.getTime(),
  };
  return {
    survey,
    warnings,
    basis: { selection, ranking, changes, base: survey.base.commit ?? null, budgetMs, isAll: request.all },
  };
}

async function readPlan(path: string, request: ScheduleRequest, workspace: Workspace): Promise<Groundwork> {
  const saved = readSaved(path);
  const advice = 'Write it once with `thresher select --plan FILE`, and give every shard that file.';
  if (!saved) throw new ThresherError('usage', `There is no plan at ${request.plan}. ${advice}`);
  const groundwork = await adopt(saved, request, workspace);
  if (typeof groundwork !== 'string')
    return { ...groundwork, planDigest: saved.digest, isBudgetPlanned: saved.budgetMs !== undefined };
  throw new ThresherError('usage', `The plan ${request.plan} does not fit, because ${groundwork}. ${advice}`);
}

async function recallRest(
  request: ScheduleRequest,
  workspace: Workspace,
  command: Command,
): Promise<Groundwork | undefined> {
  for (const author of [command, command === 'run' ? 'select' : 'run'] as const) {
    const saved = recall(`${author}-rest`, workspace, request);
    const groundwork = saved && (await adopt(saved, request, workspace));
    if (typeof groundwork === 'object') return { ...groundwork, isRest: true };
  }
  return undefined;
}

/** A string says why it does not fit. */
async function adopt(
  saved: Saved,
  request: ScheduleRequest,
  workspace: Workspace,
): Promise<Groundwork | string> {
  if (saved.code !== codeId(await workspace.checkout))
    return 'it was made for other code than is checked out';
  if (saved.variant !== (request.variant ?? ''))
    return `it was made ${saved.variant ? `for the variant ${saved.variant}` : 'without --variant'}`;
  if (request.all && !saved.isAll) return 'it was made without --all';
  const budgetMs = saved.budgetMs ?? request.budget;
  if ((request.budget ?? budgetMs) !== budgetMs) return 'it was made with another budget';
  const { survey, warnings, selection: all } = await makePlan({ ...request, all: true }, workspace);
  const selection = withSuites(
    saved.selection,
    all.suites.map(({ suite }) => suite),
  );
  if (typeof selection === 'string') return selection;
  return { survey, warnings, basis: { ...saved, selection, budgetMs } };
}

/** Leaves a selection for a later command in this checkout; with none, takes back what was left. */
export function remember(
  kind: SavedKind,
  groundwork: Groundwork,
  request: ScheduleRequest,
  basis: Basis | undefined,
): void {
  const path = pathOf(kind, groundwork.survey, request);
  try {
    if (basis) writeSaved(path, toSaved(groundwork, request, basis));
    else rmSync(path, { force: true });
  } catch (error) {
    const reader = kind === 'shadow' ? '`record`' : '--rest';
    if (basis) groundwork.warnings.push(`The selection was not kept for ${reader}: ${messageOf(error)}`);
  }
}

type Place = Pick<ScheduleRequest, 'variant' | 'shard'>;

export function recall(
  kind: SavedKind,
  workspace: Pick<Workspace, 'repository'>,
  place: Place,
): Saved | undefined {
  try {
    return readSaved(pathOf(kind, workspace, place));
  } catch {
    // Another release left it, and its readers can do without.
    return undefined;
  }
}

/** Undefined for the plan of an ordinary run. */
export function recallShadowPlan(path: string, warnings: string[]): Saved | undefined {
  try {
    const saved = readSaved(path);
    return saved?.isShadow ? saved : undefined;
  } catch (error) {
    warnings.push(`No shadow run is counted. ${messageOf(error)}`);
    return undefined;
  }
}

function pathOf(
  kind: SavedKind,
  { repository }: Pick<Workspace, 'repository'>,
  { variant = '', shard }: Place,
): string {
  return join(
    repository.stateDir,
    'plans',
    `${kind}-${digest(JSON.stringify([repository.root, variant, shard]))}.json`,
  );
}

function toSaved({ survey }: Groundwork, request: ScheduleRequest, basis: Basis): Saved {
  const { selection, ranking, changes, base, budgetMs, isAll, isShadow } = basis;
  const { variant = '', ciRunId } = request;
  return {
    selection,
    ranking,
    changes,
    base,
    budgetMs,
    isAll,
    isShadow,
    code: codeId(survey.checkout),
    variant,
    ciRunId,
  };
}
