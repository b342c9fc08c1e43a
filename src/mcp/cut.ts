// Cuts a result down to what an agent should have to read, and says what was cut.
import { grouped } from '../model/wording.ts';
import { redact } from '../system/secrets.ts';

export const LONGEST_RESULT = 8000;
/** A command that is cut would run fewer tests. The tools keep these short. */
const NEVER_CUT = new Set(['command', 'next']);
const MOST_NOTES = 8;

interface Limits {
  items: number;
  characters: number;
}

/** Every list keeps its first items, so the tools put the most useful first. */
export function cutToSize(result: object): Record<string, unknown> {
  for (let step = 0; ; step++) {
    // Each step allows a little less, until the result fits.
    const limits = { items: Math.floor(200 * 0.85 ** step), characters: Math.ceil(4000 * 0.91 ** step) };
    const cuts = new Map<string, string>();
    const { next, ...rest } = shorten(result, '', limits, cuts) as Record<string, unknown>;
    const cut = [...cuts.values()].slice(0, MOST_NOTES);
    const fitted = { ...rest, ...(cut.length > 0 && { cut }), ...(next !== undefined && { next }) };
    if (JSON.stringify(fitted).length < LONGEST_RESULT || limits.characters === 1) return fitted;
  }
}

function shorten(value: unknown, path: string, limits: Limits, cuts: Map<string, string>): unknown {
  if (typeof value === 'string') {
    const text = redact(value);
    if (text.length <= limits.characters || NEVER_CUT.has(path)) return text;
    cuts.set(`${path} text`, `${path}: long texts lack their middle, at […]`);
    // A traceback says the most at its two ends.
    const half = Math.ceil(limits.characters / 2);
    return `${text.slice(0, half)}[…]${text.slice(-half)}`.toWellFormed();
  }
  if (Array.isArray(value)) {
    const total = path.includes('.') ? 'each' : grouped(value.length);
    if (value.length > limits.items) cuts.set(path, `${path}: only the first ${limits.items} of ${total}`);
    return value.slice(0, limits.items).map((item) => shorten(item, path, limits, cuts));
  }
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) =>
      item === undefined ? [] : [[key, shorten(item, path ? `${path}.${key}` : key, limits, cuts)]],
    ),
  );
}
