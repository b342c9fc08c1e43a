import { groupBy, unique } from '../../model/collections.ts';
import { childOf, isInside, parentOf, upFrom } from '../../model/paths.ts';
import type { ImportSettings, TestGroup } from '../../model/suite.ts';
import type { Tree } from './tree.ts';

export interface GroupSettings {
  confcutDir: string;
  /** Set-up files of every test. */
  shared: readonly string[];
  imports: ImportSettings;
}

/** One group for each folder that holds tests. */
export function groupTests(tree: Tree, tests: readonly string[], settings: GroupSettings): TestGroup[] {
  return [...groupBy(tests, parentOf)].map(([folder, tests]) => {
    const folders = upFrom(folder);
    const conftests = conftestFolders(folders, settings.confcutDir).map((path) =>
      childOf(path, 'conftest.py'),
    );
    const setupFiles = unique([...conftests.reverse(), ...packageFiles(tree, folders), ...settings.shared]);
    return { tests, setupFiles, imports: settings.imports };
  });
}

/** pytest leaves out only the folders above its confcutdir; one beside it still counts. */
export function conftestFolders(folders: readonly string[], confcutDir: string): string[] {
  return folders.filter((folder) => folder === confcutDir || !isInside(confcutDir, folder));
}

/** The packages around a test, and the first absent `__init__.py`, which decides the module's name. */
function packageFiles(tree: Tree, folders: readonly string[]): string[] {
  const inits = folders.map((folder) => childOf(folder, '__init__.py'));
  const firstAbsent = inits.find((init) => !tree.files.has(init));
  return inits.filter((init) => tree.files.has(init) || init === firstAbsent).reverse();
}
