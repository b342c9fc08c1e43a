import { childOf, parentOf } from '../../model/paths.ts';
import type { FileTree } from '../file-tree.ts';

export const PROJECT_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg'];

function manifestsIn(tree: FileTree): string[] {
  return PROJECT_FILES.flatMap((name) => tree.named(name));
}

/** Where the packages of the repository's projects lie. Any of them may be installed in the environment. */
export function projectRoots(tree: FileTree): string[] {
  const projects = ['', ...manifestsIn(tree).map(parentOf)];
  return projects.flatMap((folder) => [folder, childOf(folder, 'src'), childOf(folder, 'lib')]);
}

/** The three manifests spell entry points differently, but in each a group's name comes before its targets. */
const GROUP_OR_TARGET =
  /(?<commands>(?:console_|gui[_-]|\.)scripts\b)|(?<group>entry[-_]points|poetry\.plugins|^\s*["']?[\w.]+["']?\s*[:=]\s*\[?\s*$)|(?<table>^\[(?!.*(?:entry[-_]points|poetry\.plugins|scripts)))|=\s*["']?(?<target>[A-Za-z_][\w.]*)(?::[\w.]+)?["',\s]*$/gm;

/** The modules that the projects offer as plugins, which the host package loads without an import of ours. */
export function registeredModules(tree: FileTree): string[] {
  return manifestsIn(tree).flatMap((path) => {
    const text = tree.checkout.read(path) ?? '';
    const modules: string[] = [];
    let section: 'other' | 'plugins' | 'commands' = 'other';
    for (const { groups = {}, 0: match } of text.matchAll(GROUP_OR_TARGET)) {
      if (groups.commands) section = 'commands';
      else if (groups.table) section = 'other';
      else if (groups.group && (section !== 'other' || /entry|plugins/.test(match))) section = 'plugins';
      else if (groups.target && section === 'plugins') modules.push(groups.target);
    }
    return modules;
  });
}
