import type { FileTree } from '../languages/file-tree.ts';
import { baseName, parentOf, resolveFrom } from '../model/paths.ts';
import { isTestSide } from '../model/test-side.ts';

/** A name such as index.js that fits more files than this, with nothing to place it, is a sample and no path. */
const MOST_NAMESAKES = 3;

/** The sources that a string in a file names by their path. They may be handed to something that runs them. */
export function sourcesNamed(tree: FileTree, from: string, path: string): string[] {
  // The code under test does not know where its repository is.
  const isFromTests = isTestSide(from);
  const near = [parentOf(from), ...(isFromTests ? [''] : [])]
    .flatMap((folder) => resolveFrom(folder, path) ?? [])
    .filter((file) => tree.has(file));
  if (near.length > 0 || !(isFromTests || path.includes('/'))) return near;
  const ending = `/${path.replace(/^.*\.\/|^\//, '')}`;
  const far = tree.named(baseName(path)).filter((file) => file.endsWith(ending));
  return far.length <= MOST_NAMESAKES ? far : [];
}
