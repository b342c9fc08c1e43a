// The modules of the repository that one module's imports can lead to.
import type { Checkout } from '../../checkout/checkout.ts';
import {
  argumentOf,
  folderOf,
  type ModFile,
  parseModFile,
  replacementsOf,
  workFileOf,
} from '../../languages/go/mod-file.ts';
import { messageOf } from '../../model/errors.ts';
import { childOf, resolveFrom } from '../../model/paths.ts';
import type { BuildModule } from '../../model/suite.ts';

export interface Modules {
  /** The module itself comes first. */
  modules: BuildModule[];
  /** A go.work above it leaves it out, and Go would refuse to test it. */
  isOutsideWorkspace: boolean;
}

/** Throws where a go.mod or go.work cannot be understood. */
export function modulesAround({ read, files }: Checkout, dir: string, usesWorkspace: boolean): Modules {
  const parse = (path: string, text = read(path)): ModFile => {
    try {
      const file = parseModFile(text ?? '');
      if (path.endsWith('.mod') && !file.has('module')) throw new Error('it names no module');
      return file;
    } catch (error) {
      throw new Error(`${path} cannot be understood: ${messageOf(error)}`);
    }
  };
  const work = usesWorkspace ? workFileOf(dir, read) : undefined;
  const workspace = work && { dir: work.dir, file: parse(childOf(work.dir, 'go.work'), work.text) };
  const used =
    workspace?.file.get('use')?.flatMap(([path = '']) => resolveFrom(workspace.dir, path) ?? []) ?? [];
  const isMember = used.includes(dir);
  const mains = [dir, ...(isMember ? used.filter((other) => other !== dir) : [])].map((folder) => ({
    dir: folder,
    file: parse(childOf(folder, 'go.mod')),
  }));
  const replaced = [...mains, ...(workspace && isMember ? [workspace] : [])].flatMap(({ dir, file }) =>
    replacementsOf(file).flatMap((replacement) => {
      const folder = folderOf(replacement, dir);
      return folder === undefined ? [] : { dir: folder, name: replacement.module };
    }),
  );
  const vendor = childOf(workspace && isMember ? workspace.dir : dir, 'vendor');
  return {
    modules: [
      ...mains.map(({ dir, file }) => ({ dir, name: argumentOf(file, 'module') ?? '' })),
      ...replaced,
      ...(files.has(`${vendor}/modules.txt`) ? [{ dir: vendor, name: '' }] : []),
    ],
    isOutsideWorkspace: workspace !== undefined && !isMember,
  };
}
