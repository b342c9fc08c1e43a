import { duration } from '../src/model/wording.ts';

const DAY = new Intl.DateTimeFormat('en', { dateStyle: 'medium' });
const MOMENT = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'short' });
const RELATIVE = new Intl.RelativeTimeFormat('en');

export function seconds(count: number): string {
  if (count > 0 && count < 0.001) return '<1 ms';
  if (count < 3600) return duration(count * 1000).replace(' 0 s', '');
  const minutes = Math.round(count / 60);
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`.replace(' 0 min', '');
}

/** Rounded down, so that 100% means all. */
export function percent(part: number, whole: number): string {
  return whole > 0 ? `${Math.floor((1000 * part) / whole) / 10}%` : '–';
}

export function day(time: string | number): string {
  return DAY.format(new Date(time));
}

export function moment(time: string | number): string {
  return MOMENT.format(new Date(time));
}

export function fromNow(time: string): string {
  const minutes = (Date.parse(time) - Date.now()) / 60_000;
  const size = Math.abs(minutes);
  if (size < 1) return 'just now';
  if (size < 60) return RELATIVE.format(Math.trunc(minutes), 'minute');
  if (size < 48 * 60) return RELATIVE.format(Math.trunc(minutes / 60), 'hour');
  return size < 30 * 24 * 60 ? RELATIVE.format(Math.round(minutes / 60 / 24), 'day') : day(time);
}

/** As a date input holds it. */
export function isoDay(date: Date): string {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
