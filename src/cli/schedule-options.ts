// The options that shape a selection into one job.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { MOST_SHARDS, ORDERS, type Order, type Shard, shardIn } from '../model/schedule.ts';
import { toName } from './values.ts';

export const SCHEDULE_GROUP = 'Order, budget and shards:';

const UNIT_MS = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const NUMBER = String.raw`(\d+(?:\.\d+)?)`;
const DURATION = new RegExp(`^(?:${NUMBER}h)?(?:${NUMBER}m(?:in)?)?(?:${NUMBER}s)?(?:${NUMBER}ms)?$`);

export function addScheduleOptions(command: Command, planHelp: string): Command {
  return command
    .optionsGroup(SCHEDULE_GROUP)
    .option('--order <order>', `${ORDERS.join(', ')} (default: risk)`, toOrder)
    .option(
      '--budget <time>',
      'keep the riskiest tests that fit in this much test time, such as 5m',
      toDuration,
    )
    .addOption(
      new Option('--rest', 'take exactly the tests that the last --budget left out').conflicts('shadow'),
    )
    .option('--shard <i/n>', 'take one share of the tests, such as 2/8', toShard)
    .option('--plan <file>', planHelp, toName)
    .option(
      '--shadow <when>',
      'take every test, and check the selection against them: always, off or 10%',
      toPercentage,
    )
    .optionsGroup('Options:');
}

/** In milliseconds. */
export function toDuration(text: string): number {
  const amounts = DURATION.exec(text.toLowerCase().replace(/(?<=\D)\s+|\s+(?=\D)|^\s+/g, ''))?.slice(1) ?? [];
  const ms = Object.values(UNIT_MS).reduce((sum, unitMs, at) => sum + unitMs * Number(amounts[at] ?? 0), 0);
  if (ms > 0 && Number.isFinite(ms)) return ms;
  throw new InvalidArgumentError('Write a time above 0 with its units, such as 90s, 5m, 1.5h or 1h30m.');
}

export function toShard(text: string): Shard {
  const shard = shardIn(text);
  if (shard) return shard;
  throw new InvalidArgumentError(
    `Write it as i/n, such as 2/8, counting from 1 and with n up to ${MOST_SHARDS}.`,
  );
}

export function toOrder(text: string): Order {
  const order = ORDERS.find((known) => known === text.trim().toLowerCase());
  if (order) return order;
  throw new InvalidArgumentError(`Give one of ${ORDERS.join(', ')}.`);
}

export function toPercentage(text: string): number {
  const word = text.trim().toLowerCase();
  const percent =
    word === 'always' ? 100 : word === 'off' ? 0 : Number(/^(\d+(?:\.\d+)?) ?%$/.exec(word)?.[1]);
  if (percent <= 100) return percent;
  throw new InvalidArgumentError('Write always, off, or a share of the CI runs up to 100%, such as 10%.');
}
