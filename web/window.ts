// The filters as the API takes them.
import type { Params } from './place.ts';

export const USUAL_DAYS = '30';

/** It starts at midnight, so that a day's requests are alike. A value that is no date is left to the API to name. */
export function windowOf({ branch, days = USUAL_DAYS, from, to }: Params): Params {
  const moment = (day: string, time: string): string => {
    const date = new Date(`${day}T${time}`);
    return Number.isNaN(date.getTime()) ? day : date.toISOString();
  };
  if (from || to)
    return { branch, from: moment(from ?? '1970-01-02', '00:00'), to: to && moment(to, '23:59:59.999') };
  return { branch, from: (Number(days) > 0 ? midnightBefore(Number(days)) : new Date(0)).toISOString() };
}

/** The start of the last so many days, today included. */
export function midnightBefore(days: number): Date {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - Math.min(days, 36_500) + 1);
}
