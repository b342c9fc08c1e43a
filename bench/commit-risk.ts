// Fits the risk learner on ApacheJIT's commits of 2017, and scores it on those of 2018 and 2019.
// Usage: tsx bench/commit-risk.ts apachejit-2017-2019.csv.gz
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { chanceOf, type Example, fitForest } from '../src/risk/trees/boost.ts';
import { metricsOf } from '../src/risk/trees/metrics.ts';

type Row = Record<string, string>;

const METRICS = ['la', 'ld', 'nf', 'nd', 'ns', 'ent', 'ndev', 'age', 'nuc', 'aexp', 'arexp', 'asexp'];

const [path] = process.argv.slice(2);
if (!path) throw new Error('Give the path of the data set.');
const rows = parse<Row>(gunzipSync(readFileSync(path)), { columns: true });
const toExample = (row: Row): Example => ({
  features: METRICS.map((name) => Number(row[name])),
  isPositive: /^(?:true|1)$/i.test(row.buggy ?? ''),
});
const earlier = rows.filter(({ year }) => year === '2017').map(toExample);
const later = rows.filter(({ year }) => year !== '2017').map(toExample);
const forest = fitForest(earlier);
const judge = (scoreOf: (features: readonly number[]) => number): object | null =>
  metricsOf(later.map(({ features, isPositive }) => ({ score: scoreOf(features), isPositive })));

console.log(`Fitted on ${earlier.length} commits, scored on ${later.length}.`);
console.table({
  trees: judge((features) => chanceOf(forest, features)),
  'lines added': judge(([added = 0]) => added),
});
