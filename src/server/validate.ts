import type * as z from 'zod';
import { isRecord } from '../model/collections.ts';
import { Refusal } from './refusal.ts';

const MOST_NAMED = 20;
const LONGEST_QUOTED = 100;

/** Left to itself, zod would hold a description of each of a million faults. Its option for this has no public type. */
const AT_FIRST_FAULT = { abortEarly: true } as z.core.ParseContext<z.core.$ZodIssue>;

/** Returns the value as the schema reads it, and the fields that the schema does not know. */
export function validate(
  schema: z.ZodType,
  given: unknown,
  name: string,
): { value: unknown; unknown: string[] } {
  const { data, error } = schema.safeParse(given, AT_FIRST_FAULT);
  const [issue] = error?.issues ?? [];
  if (issue) {
    const place = issue.path
      .map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`))
      .join('');
    const isMissing = issue.code === 'invalid_type' && issue.message.endsWith('received undefined');
    throw new Refusal(
      'invalid',
      `${place.replace(/^\./, '') || name}${isMissing ? ' is missing' : `: ${issue.message}`}.`,
    );
  }
  const unknown = new Set<string>();
  findUnknown(given, data, '', unknown);
  return { value: data, unknown: [...unknown] };
}

function findUnknown(given: unknown, read: unknown, place: string, found: Set<string>): void {
  const kept = read instanceof Map ? [...read] : read;
  if (Array.isArray(given) && Array.isArray(kept)) {
    given.forEach((item, at) => void findUnknown(item, kept[at], place, found));
  } else if (isRecord(given) && isRecord(kept)) {
    for (const key of Object.keys(given)) {
      const value = given[key];
      if (Object.hasOwn(kept, key)) {
        if (typeof value === 'object') findUnknown(value, kept[key], `${place}${key}.`, found);
      } else if (found.size < MOST_NAMED) found.add(place + key.slice(0, LONGEST_QUOTED));
    }
  }
}
