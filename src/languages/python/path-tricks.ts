// Signs of whether a bare name means a module inside one of the repository's packages.
import { isNamedAsTest, isTestSide } from '../../model/test-side.ts';
import type { FileTree } from '../file-tree.ts';

/** A helper beside the tests, such as `tests/context.py`, changes the path for whoever imports it. */
export function hasReroutingHelper(tree: FileTree, testFolders: readonly string[]): boolean {
  return testFolders
    .flatMap((folder) => tree.childrenOf(folder))
    .filter((path) => path.endsWith('.py') && isTestSide(path) && !isNamedAsTest(path))
    .some((path) => /\bsys\.path\b|\baddsitedir\b/.test(tree.checkout.read(path) ?? ''));
}

/** `backends/redis.py` with `import redis` in it shows that the bare name is an installed package's. */
export function wrapsItsNamesake(tree: FileTree, path: string, name: string): boolean {
  const imports = (tree.checkout.read(path) ?? '').matchAll(/^[ \t]*(?:from|import) +(\w+)/gm);
  return [...imports].some(([, top]) => top === name);
}
