import { childOf, parentOf } from '../../model/paths.ts';
import type { FileTree } from '../file-tree.ts';
import { declaredEntryPoints, isCommand } from './entry-points.ts';

export const PROJECT_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg'];

function manifestsIn(tree: FileTree): string[] {
  return PROJECT_FILES.flatMap((name) => tree.named(name));
}

/** Where the packages of the repository's projects lie. Any of them may be installed in the environment. */
export function projectRoots(tree: FileTree): string[] {
  const projects = ['', ...manifestsIn(tree).map(parentOf)];
  return projects.flatMap((folder) => [folder, childOf(folder, 'src'), childOf(folder, 'lib')]);
}

/** The modules that the projects offer as plugins, which the host package loads without an import of ours. */
export function registeredModules(tree: FileTree): string[] {
  return manifestsIn(tree)
    .flatMap((path) => declaredEntryPoints(path, tree.checkout.read(path) ?? ''))
    .flatMap((entry) => (isCommand(entry) ? [] : entry.module));
}
