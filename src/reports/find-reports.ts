import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { badReport } from './report-error.ts';

/** Installed packages ship reports as fixtures. A glob enters these only by starting inside one. */
const SKIPPED_FOLDERS = new Set(['node_modules', '.git']);

/**
 * Expands files, folders and globs, and lists each file once. It reads the disk, not the checkout, since
 * reports are usually ignored by git.
 */
export function findReports(cwd: string, patterns: readonly string[]): string[] {
  const byRealPath = new Map<string, string>();
  for (const path of patterns.flatMap((pattern) => expand(cwd, pattern))) {
    const absolute = resolve(cwd, path);
    const isFile = existsSync(absolute) && statSync(absolute).isFile();
    const key = isFile ? realpathSync(absolute) : absolute;
    if (!byRealPath.has(key)) byRealPath.set(key, path);
  }
  return [...byRealPath.values()];
}

/** For the places where reports usually are, any of which may hold none. */
export function findAnyReports(cwd: string, patterns: readonly string[]): string[] {
  return patterns.flatMap((pattern) => {
    const { base, glob, isGlob } = picomatch.scan(pattern.replaceAll(sep, '/'));
    if (isGlob && !existsSync(resolve(cwd, pattern))) return filesMatching(cwd, base, glob);
    return filesAt(cwd, pattern);
  });
}

function expand(cwd: string, pattern: string): string[] {
  if (existsSync(resolve(cwd, pattern))) {
    const found = filesAt(cwd, pattern);
    if (found.length === 0)
      throw badReport(pattern, 'holds no .xml file. Check that the test run wrote its report.');
    return found;
  }
  const { base, glob, isGlob } = picomatch.scan(pattern.replaceAll(sep, '/'));
  // Reading it gives the message for a missing file.
  if (!isGlob) return [pattern];
  const found = filesMatching(cwd, base, glob);
  if (found.length === 0) {
    throw badReport(pattern, 'matches no file. Check the pattern, and that the test run wrote its report.');
  }
  return found;
}

/** The file itself, or the XML files in the folder. */
function filesAt(cwd: string, path: string): string[] {
  const absolute = resolve(cwd, path);
  if (!existsSync(absolute)) return [];
  return statSync(absolute).isDirectory() ? filesMatching(cwd, path, '**/*.[xX][mM][lL]') : [path];
}

function filesMatching(cwd: string, base: string, glob: string): string[] {
  const matches = picomatch(glob, { dot: true });
  const found: string[] = [];
  const visit = (folder: string, levelsLeft: number): void => {
    const absolute = resolve(cwd, base, folder);
    for (const entry of listFolder(absolute)) {
      const path = folder + entry.name;
      if (!entry.isDirectory()) {
        if (matches(path)) found.push(join(base, path));
      } else if (
        levelsLeft > 1 &&
        !SKIPPED_FOLDERS.has(entry.name) &&
        !isVirtualenv(join(absolute, entry.name))
      ) {
        visit(`${path}/`, levelsLeft - 1);
      }
    }
  };
  visit('', glob.includes('**') ? Number.POSITIVE_INFINITY : glob.split('/').length);
  return found.sort();
}

function isVirtualenv(folder: string): boolean {
  return existsSync(join(folder, 'pyvenv.cfg'));
}

/** As in a shell, a folder that is missing or closed to us matches nothing. */
function listFolder(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
