// Deals a checkout's recorded durations to shards, and holds the slowest against a bound that no dealing can beat.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { SelectReport } from '../src/operations/select/index.ts';
import { CLI, printHeader, printRow, time } from './measure.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { shards: { type: 'string', default: '8' } },
});
const [checkout] = positionals;
if (!checkout) throw new Error('Usage: shards.ts [--shards N] CHECKOUT');

const count = Number(values.shards);
const scratch = mkdtempSync(join(tmpdir(), 'thresher-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
const plan = ['--plan', join(scratch, 'plan.json')];

function thresher(command: string, ...args: string[]): SelectReport {
  const argv = [process.execPath, CLI, command, '--all', '--no-trace', '--json', ...args];
  const env = { THRESHER_STATE_DIR: scratch };
  return JSON.parse(time({ argv, cwd: resolve(checkout as string), env, statuses: [0, 1] }).stdout);
}

const slowest = (args: string[]): number =>
  Math.max(
    ...Array.from(
      { length: count },
      (_, at) => thresher('select', ...args, `--shard=${at + 1}/${count}`).estimated_s,
    ),
  );

thresher('run');
// A target that nothing meets gives the time of the slowest file.
const { estimated_s: total, suggested_shards: finest } = thresher('select', ...plan, '--target-time=1ms');
const bound = Math.max(total / count, finest.slowest_s);
const [planned, hashed] = [slowest(plan), slowest([])];
printHeader('All tests, s', 'Slowest file, s', 'Bound, s', 'With a plan, s', 'Ratio', 'By hash, s', 'Ratio');
printRow(
  ...[total, finest.slowest_s, bound, planned, planned / bound, hashed, hashed / bound].map((figure) =>
    figure.toFixed(2),
  ),
);
