import { delimiter, join } from 'node:path';
import { toRepositoryPath } from '../../checkout/checkout.ts';
import type { Suite } from '../../model/suite.ts';
import { readInstalled } from './installation.ts';

/** An environment outside the repository is not copied, and its editable installs name the original. */
export function variablesForCopy(suite: Suite, root: string, copy: string): Record<string, string> {
  const shared = (suite.sitePackages ?? []).filter((folder) => toRepositoryPath(root, folder) === undefined);
  const editable = shared
    .flatMap((folder) => readInstalled(folder).paths)
    .flatMap((path) => toRepositoryPath(root, path) ?? []);
  const pathIn = (folder: string): string => editable.map((path) => join(folder, path)).join(delimiter);
  // Poetry would make a new, empty environment for a project at another path.
  const prefix = suite.command[0] === 'poetry' && shared[0]?.replace(/[\\/]lib(?:[\\/][^\\/]+){1,2}$/i, '');
  return {
    ...(editable.length > 0 && { PYTHONPATH: pathIn(copy), THRESHER_ORIGINAL_PATH: pathIn(root) }),
    ...(prefix && { VIRTUAL_ENV: prefix }),
  };
}
