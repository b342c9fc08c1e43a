import type { FaultKind, Mutation } from '../model/fault.ts';

/** Works from syntax alone. It shares no outline or anatomy with the selector, and so none of its blind spots. */
export interface FaultMaker {
  /** @param sibling the name of another source in the same folder */
  mutations(text: string, dialect: string, sibling: string | undefined): Mutation[];
  /** The same source, made to fail as it loads. */
  failingAtLoad(text: string): string;
  /** Files that decide where this one is loaded from, by being loaded first. */
  gatesOf?(path: string): string[];
}

export const PLANTED = 'planted';
export const SOUNDS_CACHED = /cache|memo|lazy|once|singleton/i;

export function swap(kind: FaultKind, start: number, old: string, text: string): Mutation {
  const what = text ? `changes ${brief(old)} to ${brief(text)}` : `removes ${brief(old)}`;
  return { kind, start, end: start + old.length, text, what };
}

export function insertion(kind: FaultKind, at: number, text: string, what = `adds ${brief(text)}`): Mutation {
  return { kind, start: at, end: at, text, what };
}

/** Longer, so that a path which the code deletes or overwrites never becomes that of a folder above. */
export function lengthened(quoted: string): string {
  return quoted.replace(/(?:"""|'''|["'`])$/, (quote) => PLANTED + quote);
}

function brief(code: string): string {
  const line = code.trim().replace(/\s+/g, ' ');
  return `\`${line.length > 50 ? `${line.slice(0, 49)}…` : line}\``;
}
