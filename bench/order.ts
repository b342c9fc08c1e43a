// Replays CI histories through thresher's own ranking, and prints the mean APFDc of each order.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { getOrCreate, groupBy, sumOf } from '../src/model/collections.ts';
import type { TestResult } from '../src/model/result.ts';
import type { Order } from '../src/model/schedule.ts';
import type { Suite } from '../src/model/suite.ts';
import { MEMORY, type Memory, type Past, track } from '../src/model/track-record.ts';
import { rank, WEIGHTS, type Weights } from '../src/risk/rank.ts';
import { selectEverything } from '../src/selection/select.ts';
import { decode } from '../src/system/files.ts';

type Row = Record<'build' | 'started_at' | 'test' | 'duration_s' | 'outcome', string>;
type Parameters = Weights & Memory;

interface Build {
  startedAt: Date;
  results: TestResult[];
}

interface Figures {
  all: number;
  new: number;
}

const { values, positionals: paths } = parseArgs({
  allowPositionals: true,
  options: { fit: { type: 'boolean' } },
});
if (paths.length === 0) throw new Error('Usage: order.ts [--fit] FILE.csv.gz...');

function readBuilds(path: string): Build[] | undefined {
  const rows: Row[] = parse(decode(gunzipSync(readFileSync(path))), {
    columns: true,
    skip_empty_lines: true,
    trim: true,
  });
  // A glob over a folder of histories also takes in their lists of commits and changes.
  if (!rows[0]?.outcome) return void console.error(`${path} holds no results, and is left out.`);
  const builds = [...groupBy(rows, ({ build }) => Number(build))].sort(([one], [other]) => one - other);
  return builds.map(([, own]) => {
    const tests = new Map<string, TestResult>();
    for (const { test, duration_s, outcome } of own) {
      const result = getOrCreate(
        tests,
        test,
        (): TestResult => ({ id: `${test}::all`, file: test, outcome: 'passed', durationMs: 0 }),
      );
      result.durationMs += 1000 * Number(duration_s);
      if (outcome.toLowerCase() === 'failed') result.outcome = 'failed';
    }
    return { startedAt: new Date((own[0] as Row).started_at), results: [...tests.values()] };
  });
}

function replay(builds: readonly Build[], order: Order, parameters: Parameters): Figures {
  const past: Past = { records: new Map(), flakes: new Map(), fileDurations: new Map() };
  const scores = { all: [] as number[], new: [] as number[] };
  const wasFailing = new Map<string, boolean>();
  for (const [at, { startedAt, results }] of builds.entries()) {
    const failures = results.filter(({ outcome }) => outcome === 'failed');
    const totalMs = sumOf(results, ({ durationMs }) => durationMs);
    if (at > 0 && failures.length > 0 && failures.length < results.length && totalMs > 0) {
      const byFile = new Map(results.map((result) => [result.file as string, result]));
      const suite = { groups: [{ tests: [...byFile.keys()] }] } as Suite;
      const ranking = { order, past, changedFiles: [], now: startedAt.getTime() };
      const found = new Map<TestResult, number>();
      let endMs = 0;
      for (const { file } of rank(selectEverything([suite], 'it is replayed'), ranking, parameters)) {
        const result = byFile.get(file) as TestResult;
        endMs += result.durationMs;
        found.set(result, (totalMs - endMs + result.durationMs / 2) / totalMs);
      }
      const fresh = failures.filter(({ id }) => !wasFailing.get(id));
      scores.all.push(mean(failures.map((test) => found.get(test) as number)));
      if (fresh.length > 0) scores.new.push(mean(fresh.map((test) => found.get(test) as number)));
    }
    track(past.records, { results, startedAt, isWhole: () => true }, parameters);
    for (const { id, outcome } of results) wasFailing.set(id, outcome === 'failed');
  }
  return { all: mean(scores.all), new: mean(scores.new) };
}

/** A history with no build to score has no figure, and no say in a mean. */
function mean(values: readonly number[]): number {
  const known = values.filter((value) => !Number.isNaN(value));
  return sumOf(known, (value) => value) / known.length;
}

function overall(each: readonly Figures[]): Figures {
  const rounded = (key: keyof Figures): number => Number(mean(each.map((one) => one[key])).toFixed(4));
  return { all: rounded('all'), new: rounded('new') };
}

const GRID: Partial<Record<keyof Parameters, number[]>> = {
  halfLife: [15, 60, 240],
  priorBreaks: [0.05, 0.2, 0.8],
  failing: [0.03, 0.3],
  timings: [3, 20],
  startMs: [1, 5, 50],
};

/** Each history is scored with the point of the grid that does best on the others. */
function leaveOneOut(histories: readonly Build[][], shipped: Parameters): Figures[] {
  const points = Object.entries(GRID).reduce(
    (all, [name, options]) => all.flatMap((point) => options.map((value) => ({ ...point, [name]: value }))),
    [shipped],
  );
  const table = points.map((point) => histories.map((builds) => replay(builds, 'risk', point)));
  return histories.map((_, left) => {
    const merit = (row: Figures[]): number =>
      sumOf(Object.values(overall(row.toSpliced(left, 1))), (value) => value);
    return table.reduce((best, row) => (merit(row) > merit(best) ? row : best))[left] as Figures;
  });
}

const named = paths.flatMap((path) => {
  const builds = readBuilds(path);
  return builds ? [{ name: basename(path, '.csv.gz'), builds }] : [];
});
const histories = named.map(({ builds }) => builds);
const shipped = { ...WEIGHTS, ...MEMORY };
const columns = {
  default: histories.map((builds) => replay(builds, 'risk', shipped)),
  formula: histories.map((builds) => replay(builds, 'formula', shipped)),
  ...(values.fit && { fitted_on_the_rest: leaveOneOut(histories, shipped) }),
};
const figuresOf = (pick: (each: Figures[]) => Figures[]): object =>
  Object.fromEntries(Object.entries(columns).map(([order, each]) => [order, overall(pick(each))]));
const each = named.map(({ name }, at) => [name, figuresOf((all) => all.slice(at, at + 1))]);
console.log(JSON.stringify({ ...figuresOf((all) => all), histories: Object.fromEntries(each) }, null, 2));
