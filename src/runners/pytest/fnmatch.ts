import type { Matcher } from '../../model/globs.ts';
import { baseName } from '../../model/paths.ts';

const IGNORES_CASE = process.platform === 'win32';
const PIECE = /\*+|\?|\[(!?)(?!(?<=\[)!)(.[^\]]*)\]|./gsu;

/** Python's `fnmatch`, where `*` spans folders and braces mean nothing. No glob library has these rules. */
export function fnmatcher(patterns: readonly string[]): Matcher {
  if (patterns.length === 0) return () => false;
  const sources = patterns.map((pattern) => pattern.replace(PIECE, translate));
  const regex = new RegExp(`^(?:${sources.join('|')})$`, IGNORES_CASE ? 'sui' : 'su');
  return (text) => regex.test(text);
}

/** How pytest matches a path: by name, or where the pattern holds a `/`, by `prefix` and the path together. */
export function pathMatcher(patterns: readonly string[], prefix: string): Matcher {
  const byName = fnmatcher(patterns.filter((pattern) => !pattern.includes('/')));
  const byPath = fnmatcher(
    patterns
      .filter((pattern) => pattern.includes('/'))
      .map((pattern) => (pattern.startsWith('/') ? pattern : `*/${pattern}`)),
  );
  // Most of a repository's files can be turned down by their ending alone.
  const endings = patterns.map((pattern) => (IGNORES_CASE ? '' : pattern.replace(/.*[*?\]/]/s, '')));
  const hasEnding = new RegExp(
    `(?:${endings.map((ending) => ending.replace(/./gsu, literal)).join('|')})$`,
    'u',
  );
  return (path) => hasEnding.test(path) && (byName(baseName(path)) || byPath(prefix + path));
}

export function hasWildcard(pattern: string): boolean {
  return /[*?[]/.test(pattern);
}

export function escapeWildcards(text: string): string {
  return text.replace(/[*?[]/g, '[$&]');
}

function translate(piece: string, negation: string | undefined, members: string | undefined): string {
  if (piece[0] === '*') return '.*';
  if (piece === '?') return '.';
  if (members === undefined) return literal(piece);
  const ranges = members.replace(/(.)(?:-(.))?/gsu, (_, from: string, to: string = from) =>
    from > to ? '' : `${literal(from)}-${literal(to)}`,
  );
  return `[${negation ? '^' : ''}${ranges}]`;
}

function literal(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}
