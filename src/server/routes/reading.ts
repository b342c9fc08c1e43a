// What every read takes: a window, a branch and a page.
import * as z from 'zod';
import { DAY_MS } from '../../model/triage.ts';
import { label, time } from '../../store/remote/shapes.ts';
import type { RunFilter, RunSummary } from '../../store/store.ts';
import { Refusal } from '../refusal.ts';

const USUAL_DAYS = 7;

/** RFC 3339 allows small letters and a space for the T. In a query, a plus that is not encoded arrives as a space. */
export const moment = z
  .string()
  .meta({ format: 'date-time' })
  .transform((text) =>
    text
      .toUpperCase()
      .replace(/^(.{10}) /, '$1T')
      .replace(' ', '+'),
  )
  .pipe(
    z.iso.datetime({ offset: true, error: 'Expected a time with its zone, such as 2025-03-01T14:30:00Z' }),
  )
  .pipe(time);

export const positiveInteger = z.coerce
  .number()
  .int()
  .min(1)
  .max(2 ** 31 - 1);

export const commit = z
  .string()
  .regex(/^[\w.-]{1,64}$/, 'Expected the ID of a commit')
  .transform((id) => id.toLowerCase());

export const paging = z.object({
  limit: positiveInteger.max(1000).default(100),
  cursor: z.string().optional().describe('The `next_cursor` of the page before'),
});

export const reading = paging.extend({
  from: moment.optional().describe(`By default, ${USUAL_DAYS} days before \`to\``),
  to: moment.optional().describe('By default, now'),
  branch: label.optional(),
  variant: label.optional(),
});

type Paging = z.output<typeof paging>;
type Reading = z.output<typeof reading>;

export const nextCursor = { next_cursor: z.string().nullable() };

export function filterOf(
  repo: string,
  { from, to, branch, variant }: Omit<Reading, keyof Paging>,
): RunFilter {
  const since = from ?? new Date((to?.getTime() ?? Date.now()) - USUAL_DAYS * DAY_MS);
  if (to && since > to) throw new Refusal('invalid', 'from is later than to.');
  return { repo, branch, variant, since, until: to };
}

/** One page of a list that is worked out whole. */
export function pageOf<Item>(items: readonly Item[], { limit, cursor }: Paging): [Item[], string | null] {
  const [start = 0] = numbersIn(cursor, /^(\d{1,9})$/);
  return [items.slice(start, start + limit), start + limit < items.length ? String(start + limit) : null];
}

/** One page of what goes by runs. Uploads that arrive in between do not shift the pages. */
export async function pageByRun<Item>(
  filter: RunFilter,
  { limit, cursor }: Paging,
  read: (filter: RunFilter, limit: number) => Promise<Item[]>,
  runOf: (item: Item) => RunSummary,
  gaveUpAt?: (filter: RunFilter) => Promise<RunSummary | undefined>,
): Promise<[Item[], string | null]> {
  const [ms, id = 0] = numbersIn(cursor, /^(-?\d{1,14})_(\d{1,9})$/);
  const rest = { ...filter, olderThan: ms === undefined ? undefined : { id, startedAt: new Date(ms) } };
  const items = await read(rest, limit + 1);
  const last = items.length > limit ? runOf(items[limit - 1] as Item) : await gaveUpAt?.(rest);
  return [items.slice(0, limit), last ? `${last.startedAt.getTime()}_${last.id}` : null];
}

function numbersIn(cursor: string | undefined, form: RegExp): number[] {
  const numbers = cursor === undefined ? [] : form.exec(cursor)?.slice(1).map(Number);
  if (numbers) return numbers;
  throw new Refusal('invalid', 'cursor is not a next_cursor of this route.');
}
