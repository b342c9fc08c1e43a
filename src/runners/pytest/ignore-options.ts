import { unique } from '../../model/collections.ts';
import { ancestorsOf, relativeTo, upFrom } from '../../model/paths.ts';
import { escapeWildcards } from './fnmatch.ts';

/** Replaces each file by the highest folder above it that `canDrop` allows and that holds nothing of `kept`. */
export function widenToFolders(
  files: readonly string[],
  kept: readonly string[],
  canDrop: (folder: string) => boolean,
): string[] {
  const needed = new Set(kept.flatMap(ancestorsOf));
  return unique(
    files.map((file) => ancestorsOf(file).findLast((at) => !needed.has(at) && canDrop(at)) ?? file),
  );
}

/** `--ignore` has no effect on a folder that leads to one of pytest's starting points, so a glob is used there. */
export function ignoreOptions(dir: string, paths: readonly string[], starts: readonly string[]): string[] {
  const leadsToStart = new Set(starts.flatMap(upFrom));
  return paths.map((path) =>
    leadsToStart.has(path)
      ? `--ignore-glob=${escapeWildcards(relativeTo(dir, path))}/*`
      : `--ignore=${relativeTo(dir, path)}`,
  );
}
