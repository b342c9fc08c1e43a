// Divides a selection into lots that can run apart, and puts a selection together from some of them.
import { groupBy, sumOf } from '../model/collections.ts';
import { functionOf, needsRunning, type Selection, type SuiteSelection } from '../model/selection.ts';
import { type Suite, suiteLabel } from '../model/suite.ts';
import { type Ranked, WEIGHTS } from './rank.ts';
import { GUESSED_FILE_MS, type Unit } from './units.ts';

export interface Lot {
  /** The same on every machine. */
  key: string;
  suite: Suite;
  units: Ranked[];
  ms: number;
  risk: number;
}

/** Leaving out the files that it lists would not leave out the tests that it does not. */
export function isIndivisible({ doubt, unlistedTests, groups }: Suite): boolean {
  return (doubt ?? unlistedTests) !== undefined || groups.length === 0;
}

/** In the order of their best units. Units with one key stay together. */
export function lotsOf(
  { suites }: Selection,
  ranked: readonly Ranked[],
  keyOf: (unit: Unit) => string,
): Lot[] {
  const places = new Map(suites.map(({ suite }, at) => [suite, at]));
  const ownKey = (unit: Unit): string => (isIndivisible(unit.suite) ? suiteLabel(unit.suite) : keyOf(unit));
  const groups = groupBy(ranked, (unit) => `${places.get(unit.suite)} ${ownKey(unit)}`);
  const listed = [...groups.values()].map((units): Lot => {
    const first = units[0] as Ranked;
    const [ms, risk] = [sumOf(units, ({ ms }) => ms), sumOf(units, ({ risk }) => risk)];
    return { key: ownKey(first), suite: first.suite, units, ms, risk };
  });
  const unlisted = suites
    .filter((part) => part.selected.size === 0 && isIndivisible(part.suite) && needsRunning(part))
    .map(({ suite }) => ({
      key: suiteLabel(suite),
      suite,
      units: [],
      ms: GUESSED_FILE_MS,
      risk: WEIGHTS.unseen,
    }));
  return [...listed, ...unlisted];
}

/** @param isBuiltHere for the sources that must compile, whether or not a test of theirs runs */
export function keepLots(
  selection: Selection,
  lots: readonly Lot[],
  reason: string,
  isBuiltHere: (source: string) => boolean,
): Selection {
  const bySuite = groupBy(lots, ({ suite }) => suite);
  const suites = selection.suites.map((part) => {
    const own = bySuite.get(part.suite);
    if (own && isIndivisible(part.suite)) return part;
    const kept = keepUnits(part, own?.flatMap(({ units }) => units) ?? [], reason, isBuiltHere);
    return isIndivisible(part.suite) ? { ...kept, whole: undefined, isWithheld: true } : kept;
  });
  if (selection.mode === 'selective' || suites.every(({ whole }) => whole !== undefined))
    return { ...selection, suites };
  return { mode: 'selective', reason: `Every test is selected, because ${selection.reason}`, suites };
}

export function keepUnits(
  part: SuiteSelection,
  units: readonly Pick<Unit, 'file' | 'name'>[],
  reason: string,
  isBuiltHere: (source: string) => boolean,
): SuiteSelection {
  const byFile = groupBy(units, ({ file }) => file);
  if (part.whole !== undefined && byFile.size === part.selected.size) return part;
  const builds = part.whole === undefined ? part.builds : part.suite.build?.sources;
  const kept: SuiteSelection = {
    ...part,
    selected: new Map(),
    parts: new Map(),
    named: new Map(),
    skipped: new Map(part.skipped),
    builds: builds?.filter(isBuiltHere),
    whole: undefined,
    first: part.first?.filter((file) => byFile.has(file)),
  };
  for (const [file, cause] of part.selected) {
    const names = new Set(byFile.get(file)?.map(({ name }) => name));
    if (names.size === 0) {
      kept.skipped.set(file, reason);
      continue;
    }
    const fates = groupBy(
      part.named?.get(file) ?? [],
      ({ name }) => names.has(undefined) || names.has(functionOf(name)),
    );
    const [staying = [], going = []] = [fates.get(true), fates.get(false)];
    const earlier = part.parts.get(file);
    kept.selected.set(file, (going.length > 0 && staying[0]?.cause) || cause);
    if (staying.length > 0) kept.named?.set(file, staying);
    if (earlier && going.length === 0) kept.parts.set(file, earlier);
    if (going.length === 0) continue;
    kept.parts.set(file, {
      selected: new Map(staying.map(({ name, cause }) => [name, cause])),
      skipped: new Map([...(earlier?.skipped ?? []), ...going.map(({ name }) => [name, reason] as const)]),
      skippedMs: earlier?.skippedMs ?? 0,
    });
  }
  return kept;
}
