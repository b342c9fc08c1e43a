// Reads a list of test files, one to a line.
import { unique } from '../model/collections.ts';
import { ThresherError } from '../model/errors.ts';
import { resolveFrom } from '../model/paths.ts';
import { fileInId } from '../model/result.ts';

const ESCAPED: Record<string, string> = { t: '\t', n: '\n', r: '\r' };

/** @param root an absolute path in it is read from there */
export function parseTestList(text: string, name: string, root?: string): string[] {
  if (text.includes('\0'))
    throw new ThresherError(
      'usage',
      `${name} is in UTF-16, or is no text. Save it as UTF-8, one path to a line.`,
    );
  const prefix = root && `${root.replaceAll('\\', '/')}/`;
  const paths = text.split(/\r\n?|\n/).flatMap((line, at) => {
    const written = line.trim();
    if (written === '' || written.startsWith('#')) return [];
    const plain = fileInId(/^".*"$/.test(written) ? unquoted(written) : written.replaceAll('\\', '/'));
    const relative = prefix && plain.startsWith(prefix) ? plain.slice(prefix.length) : plain;
    const path = /^(?:[a-z]:)?\//i.test(relative) ? undefined : resolveFrom('', relative);
    if (path !== undefined) return path;
    throw new ThresherError('usage', `${name}, line ${at + 1}, is not a path from the repository's root.`);
  });
  return unique(paths);
}

/** Git quotes a path that has unusual characters, and writes their bytes in octal. */
function unquoted(quoted: string): string {
  return quoted.slice(1, -1).replace(/(?:\\[0-7]{3})+|\\(["\\tnr])/g, (octals: string, letter?: string) =>
    letter
      ? (ESCAPED[letter] ?? letter)
      : Buffer.from(
          octals
            .slice(1)
            .split('\\')
            .map((digits) => Number.parseInt(digits, 8)),
        ).toString(),
  );
}
