import picomatch from 'picomatch';

export type Matcher = (path: string) => boolean;

/**
 * Matches the globs of `.thresher.toml`: `**` spans folders, a leading `!` excludes, and a folder stands for
 * everything in it. A pattern also matches its own text, so `app/[id]/page.test.js` needs no escaping.
 */
export function globMatcher(patterns: readonly string[]): Matcher {
  const included = anyOf(patterns.filter((pattern) => !pattern.startsWith('!')));
  const excluded = anyOf(patterns.filter((pattern) => pattern.startsWith('!')).map((text) => text.slice(1)));
  return (path) => included(path) && !excluded(path);
}

function anyOf(patterns: string[]): Matcher {
  const globs = patterns.map((pattern) => pattern.replace(/^\.?\/|\/$/g, '')).filter(Boolean);
  if (globs.length === 0) return () => false;
  const matches = picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**`].slice(0, /[*?]/.test(glob) ? 1 : 2)),
    { dot: true },
  );
  return (path) => matches(path) || globs.some((glob) => path === glob || path.startsWith(`${glob}/`));
}
