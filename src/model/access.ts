/**
 * What a token may do in its repository. Each allows all that those before it do. `write-main` adds what other branches
 * rely on: trusted runs, their traces and coverage.
 */
export const ACCESS = ['read', 'write', 'write-main', 'manage'] as const;

export type Access = (typeof ACCESS)[number];

/** The administrator's token is above them all, and holds in every repository. */
export const LEVELS = [...ACCESS, 'admin'] as const;

export type Level = (typeof LEVELS)[number];

export function allows(level: Level, needed: Level): boolean {
  return LEVELS.indexOf(level) >= LEVELS.indexOf(needed);
}
