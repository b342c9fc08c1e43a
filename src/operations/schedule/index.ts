// Shapes a selection into what one job runs: its shard, within its budget, in order.
import type { Selection } from '../../model/selection.ts';
import { applyBudget } from '../../risk/budget.ts';
import { keepLots, type Lot, lotsOf } from '../../risk/lots.ts';
import { type Ranked, rank } from '../../risk/rank.ts';
import { inOrder } from '../../risk/sequence.ts';
import { isSampled } from '../../risk/shadow.ts';
import { takeShard } from '../../risk/shards.ts';
import { selectEverything } from '../../selection/select.ts';
import { ciRunOf } from '../run-setting.ts';
import type { Workspace } from '../workspace.ts';
import { type Groundwork, layGroundwork, remember } from './basis.ts';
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
  writesPlan = false,
): Promise<Schedule> {
  const { ciRunId } = ciRunOf(given);
  const isShadow = isSampled(ciRunId ?? workspace.startedAt.toISOString(), given.shadow ?? 0);
  // A shadow run judges what CI would select, which never reuses a pass, and nothing cuts it short.
  const request = { ...given, ciRunId, ...(isShadow && { reuse: false, failFast: false }) };
  const groundwork = await layGroundwork(request, workspace, writesPlan);
  const schedule = isShadow ? inShadow(groundwork, request) : shape(groundwork, request);
  const { basis, leftOut } = schedule;
  if (basis.budgetMs !== undefined && !request.rest) {
    const rest = keepLots(schedule.whole, leftOut, 'it is no part of the rest', () => false);
    remember('rest', groundwork, request, { ...basis, selection: rest });
  }
  return schedule;
}

export function shape(groundwork: Groundwork, request: ScheduleRequest): Schedule {
  const { basis, isRest, warnings } = groundwork;
  const { ranking, budgetMs } = basis;
  const dealt = isRest ? { selection: basis.selection } : deal(basis.selection, groundwork, request);
  let { selection } = dealt;
  let leftOut: Lot[] = [];
  if (budgetMs !== undefined && !isRest) {
    const budgeted = applyBudget(selection, ranking, budgetMs);
    if (request.rest) selection = budgeted.rest;
    else ({ within: selection, leftOut } = budgeted);
  } else if (request.rest && !isRest) {
    warnings.push('No budget has left out tests of this code here, so --rest takes all that are selected.');
  }
  const ranked = rank(selection, ranking);
  if (ranking.order !== 'path')
    selection = inOrder(selection, ranked, Boolean(request.failFast || request.order));
  return { ...groundwork, ...dealt, selection, ranked, whole: basis.selection, leftOut, request };
}

/** Every test runs, in the runners' own order, since that run is what the selection is held against. */
function inShadow(groundwork: Groundwork, request: ScheduleRequest): Schedule {
  const { basis } = groundwork;
  const { ranking } = basis;
  const suites = basis.selection.suites.map(({ suite }) => suite);
  const whole = selectEverything(suites, 'this is a shadow run');
  const { selection, dealing } = deal(whole, groundwork, request);
  const here = new Set(selection.suites.flatMap(({ selected }) => [...selected.keys()]));
  const lots = lotsOf(basis.selection, rank(basis.selection, ranking), ({ file }) => file);
  const own = lots.filter(({ units }) => units.every(({ file }) => here.has(file)));
  return {
    ...groundwork,
    selection,
    ranked: rank(selection, { ...ranking, order: 'path' }),
    whole,
    leftOut: [],
    shadow: { ...basis, selection: keepLots(basis.selection, own, 'another shard runs it', () => true) },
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
