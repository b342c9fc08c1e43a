// Scores the selected tests, and puts them in order. docs/scheduling.md gives the method and its evidence.
import type { Order } from '../model/schedule.ts';
import type { Selection } from '../model/selection.ts';
import type { Past } from '../model/track-record.ts';
import { DAY_MS } from '../model/triage.ts';
import { counted, duration, grouped } from '../model/wording.ts';
import { directnessOf, linkWeight, NAMESAKE_WEIGHT, subjectOf, weighCoverage } from './link.ts';
import { type Unit, unitsOf } from './units.ts';

export interface Ranked extends Unit {
  /** In proportion to its chance of failing. */
  risk: number;
  score: number;
  isNamesake: boolean;
}

export interface Ranking {
  order: Order;
  past: Past;
  changedFiles: readonly string[];
  /** In milliseconds since 1970. */
  now: number;
}

export interface Weights {
  /** Every test starts as if it had broken `priorBreaks` times in `priorChances` runs. */
  priorBreaks: number;
  priorChances: number;
  /** Added to the chance of a test that is red. */
  failing: number;
  unseen: number;
  /** What starting a test costs, which keeps a duration of 0 from outranking everything. */
  startMs: number;
}

export const WEIGHTS: Weights = { priorBreaks: 0.2, priorChances: 3, failing: 0.3, unseen: 0.1, startMs: 5 };

/** A test that has only ever flaked keeps a little of its history, since it may break for real as well. */
const FLAKE_DISCOUNT = 0.9;
const FORMULA_LINKS = { edited: 6, direct: 6, indirect: 3, none: 0 };
const WEEK_MS = 7 * DAY_MS;

export function rank(selection: Selection, ranking: Ranking, weights = WEIGHTS): Ranked[] {
  const { order, past, changedFiles, now } = ranking;
  const subjects = new Set(changedFiles.map(subjectOf));
  const units = unitsOf(selection, past);
  const coverageOf = weighCoverage(units);
  const ranked = units.map((unit): Ranked => {
    const isNamesake = subjects.size > 0 && subjects.has(subjectOf(unit.file));
    const link = linkWeight(unit.cause) * (isNamesake ? NAMESAKE_WEIGHT : 1) * coverageOf(unit);
    const risk = link * chanceOf(unit, weights);
    const perSecond = (1000 * risk) / (unit.ms + weights.startMs);
    return { ...unit, isNamesake, risk, score: order === 'formula' ? byFormula(unit, now) : perSecond };
  });
  const byPath = (one: Unit, other: Unit): number =>
    one.file < other.file ? -1 : Number(one.file > other.file);
  return ranked.sort(
    order === 'path' ? byPath : (one, other) => other.score - one.score || one.ms - other.ms,
  );
}

function chanceOf(unit: Unit, { priorBreaks, priorChances, failing, unseen }: Weights): number {
  const { record } = unit;
  if (!record) return unseen;
  const real = realShare(unit);
  return (
    (real * record.breaks + priorBreaks) / (record.chances + priorChances) +
    (record.isFailing ? real * failing : 0)
  );
}

/** siftwise's. */
function byFormula(unit: Unit, now: number): number {
  const { record, cause } = unit;
  const link = FORMULA_LINKS[directnessOf(cause)];
  if (!record) return link + 2;
  if (record.failedAt === undefined) return link;
  const recency = 0.5 ** (Math.max(now - record.failedAt, 0) / WEEK_MS);
  return link + realShare(unit) * (3 * recency + (2 * record.failures) / record.runs);
}

function realShare({ record, flakes }: Unit): number {
  return record?.failures ? 1 - FLAKE_DISCOUNT * Math.min(flakes / record.failures, 1) : 1;
}

const LINK_WORDS = {
  edited: 'new or edited',
  direct: 'reached directly',
  indirect: 'reached indirectly',
  none: 'no known link to the change',
};

export function reasonForRank({ cause, isNamesake, record, flakes, ms, isGuessed }: Ranked): string {
  const directness = directnessOf(cause);
  return [
    LINK_WORDS[directness] +
      (isNamesake && directness !== 'edited' ? ', and named after a changed file' : ''),
    describeRecord(record),
    ...(flakes > 0 ? [`flaked ${counted(flakes, 'time')}`] : []),
    `${isGuessed ? 'is guessed to take' : 'takes'} ${duration(ms)}`,
  ].join('; ');
}

function describeRecord(record: Ranked['record']): string {
  if (!record) return 'has never run';
  if (record.failures === 0) return 'has never failed';
  const latest = record.isFailing ? ', the latest included' : '';
  return `failed in ${grouped(record.failures)} of ${counted(record.runs, 'run')}${latest}`;
}
