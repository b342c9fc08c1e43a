// Shapes a selection into what one job runs: its shard, within its budget, in order.

import { shardLabel } from '../../model/schedule.ts';
import type { Selection } from '../../model/selection.ts';
import { applyBudget, restOf } from '../../risk/budget.ts';
import { keepLots, type Lot, lotsOf } from '../../risk/lots.ts';
import { type Ranked, type Ranking, rank } from '../../risk/rank.ts';
import { type Caution, inOrder } from '../../risk/sequence.ts';
import { isSampled } from '../../risk/shadow.ts';
import { takeShard } from '../../risk/shards.ts';
import { selectEverything } from '../../selection/select.ts';
import { ciRunOf } from '../ci-run.ts';
import { codeId } from '../run-setting.ts';
import { askStore, type Workspace, wantsOnlyTrusted } from '../workspace.ts';
import { type Command, findGroundwork, type Groundwork, remember } from './basis.ts';
import type { ScheduleRequest } from './request.ts';
import type { Basis } from './saved.ts';

export interface Schedule extends Groundwork {
  /** What this job runs. */
  selection: Selection;
  ranked: Ranked[];
  /** All that the jobs run between them, with no budget. */
  whole: Selection;
  /** What the budget leaves out of this job. */
  leftOut: Lot[];
  /** What this job would have run, where it runs everything instead. */
  shadow?: Basis;
  /** Names the way in which the shards were dealt. */
  dealing?: string;
  request: ScheduleRequest;
}

export async function makeSchedule(
  given: ScheduleRequest,
  workspace: Workspace,
  command: Command,
): Promise<Schedule> {
  const { ciRunId } = ciRunOf(given);
  // Shards must agree even where no CI names their run.
  const sampleKey = async (): Promise<string> =>
    ciRunId ?? (given.shard ? codeId(await workspace.checkout) : workspace.startedAt.toISOString());
  const isShadow = given.shadow !== undefined && isSampled(await sampleKey(), given.shadow);
  // A shadow run judges what CI would select, and CI reuses no pass.
  const request = { ...given, ciRunId, isShadow, ...(isShadow && { reuse: false }) };
  const groundwork = await findGroundwork(request, workspace, command);
  const { basis, isBudgetPlanned } = groundwork;
  const schedule =
    (isShadow || basis.isShadow) && !request.rest
      ? inShadow(groundwork, { ...request, failFast: false })
      : shape(groundwork, request, await cautionFor(groundwork, request));
  if (basis.budgetMs !== undefined && !request.rest && !isBudgetPlanned) {
    const rest = restOf(schedule.whole, schedule.leftOut);
    remember(`${command}-rest`, groundwork, request, { ...basis, selection: rest });
  }
  return schedule;
}

async function cautionFor(
  { survey, basis }: Groundwork,
  request: ScheduleRequest,
): Promise<Caution | undefined> {
  const { failFast, order, variant = '', shard } = request;
  if (failFast || order) return undefined;
  const hasFailed = (file: string): boolean => Boolean(basis.ranking.past.records.get(file)?.failures);
  if (!basis.selection.suites.some(({ selected }) => [...selected.keys()].some(hasFailed))) return {};
  const run = {
    repo: await survey.repoName(),
    variant,
    shard: shard && shardLabel(shard),
    code: codeId(survey.checkout),
  };
  // A store that fails already has its warning.
  return {
    failingOrder: await askStore(survey.repository, (store) =>
      store.failingOrder(run, wantsOnlyTrusted(store, survey.branches)),
    ).catch(() => undefined),
  };
}

export function shape(groundwork: Groundwork, request: ScheduleRequest, caution?: Caution): Schedule {
  const { basis } = groundwork;
  const ranking = { ...basis.ranking, order: request.order ?? basis.ranking.order };
  const share = shareOf(groundwork, request, ranking);
  const ranked = rank(share.selection, ranking);
  const selection = ranking.order === 'path' ? share.selection : inOrder(share.selection, ranked, caution);
  return { ...groundwork, ...share, selection, ranked, whole: basis.selection, request };
}

function shareOf(
  groundwork: Groundwork,
  request: ScheduleRequest,
  ranking: Ranking,
): Pick<Schedule, 'selection' | 'leftOut' | 'dealing'> {
  const { basis, isRest, isBudgetPlanned, warnings } = groundwork;
  const { selection, budgetMs } = basis;
  if (isRest) return { selection, leftOut: [] };
  if (budgetMs !== undefined && isBudgetPlanned) {
    const { within, rest, leftOut } = applyBudget(selection, basis.ranking, budgetMs);
    return {
      ...deal(request.rest ? rest : within, groundwork, request),
      leftOut: request.rest ? [] : leftOut,
    };
  }
  const dealt = deal(selection, groundwork, request);
  // What a budget kept on another machine, with another history, cannot be worked out again.
  if (request.rest)
    warnings.push(
      'No budget is known to have left out tests of this code, so --rest takes all that are selected.',
    );
  if (budgetMs === undefined || request.rest) return { ...dealt, leftOut: [] };
  const { within, leftOut } = applyBudget(dealt.selection, ranking, budgetMs);
  return { ...dealt, selection: within, leftOut };
}

/** Every test runs, in the runners' own order, since that run is what the selection is held against. */
function inShadow(groundwork: Groundwork, request: ScheduleRequest): Schedule {
  const { basis, isBudgetPlanned } = groundwork;
  const { ranking } = basis;
  const suites = basis.selection.suites.map(({ suite }) => suite);
  const whole = selectEverything(suites, 'this is a shadow run');
  const { selection, dealing } = deal(whole, groundwork, request);
  const here = new Set(selection.suites.flatMap(({ selected }) => [...selected.keys()]));
  const lots = lotsOf(basis.selection, rank(basis.selection, ranking), ({ file }) => file);
  const own = lots.filter(({ units }) => units.every(({ file }) => here.has(file)));
  // A plan's budget is for all shards together, and a job's own is for its share.
  const share = isBudgetPlanned
    ? basis.selection
    : keepLots(basis.selection, own, 'another shard runs it', () => true);
  return {
    ...groundwork,
    selection,
    ranked: rank(selection, { ...ranking, order: 'path' }),
    whole,
    leftOut: [],
    shadow: { ...basis, selection: share },
    dealing: dealing && `${dealing} shadow`,
    request,
  };
}

function deal(
  selection: Selection,
  { basis, planDigest }: Groundwork,
  { shard }: ScheduleRequest,
): Pick<Schedule, 'selection' | 'dealing'> {
  if (!shard) return { selection };
  return {
    selection: takeShard(selection, basis.ranking, shard, planDigest !== undefined),
    dealing: `${shard.count} by ${planDigest ?? 'hash'}`,
  };
}
