import { join } from 'node:path';
import { addLinkedPaths, type Checkout } from '../checkout/checkout.ts';
import { blobIdOf, contentId, isSubmodule } from '../checkout/content-id.ts';
import { readBlobs, records, tryGit } from '../checkout/git.ts';
import { addTo } from '../model/collections.ts';
import { childOf, isInside } from '../model/paths.ts';

/** The files of a commit, listed the way the checkout lists its own. */
export interface Snapshot {
  files: ReadonlyMap<string, string>;
  /** Folders of submodules whose commit is not in this clone. */
  unfetched: string[];
  /** Leaves out a file that the commit does not have, or whose content git does not hold. */
  read(paths: readonly string[]): Promise<Map<string, Buffer>>;
}

export async function readSnapshot(
  root: string,
  commit: string,
  pending: Promise<Checkout>,
): Promise<Snapshot> {
  const files = new Map<string, string>();
  const unfetched: string[] = [];
  const submodules: string[] = [];

  const list = async (dir: string, at: string): Promise<void> => {
    const { status, stdout } = await tryGit(join(root, dir), ['ls-tree', '-r', '-z', '--full-tree', at]);
    if (status !== 0) unfetched.push(dir);
    for (const record of records(stdout)) {
      const tab = record.indexOf('\t');
      const path = childOf(dir, record.slice(tab + 1));
      const id = contentId(record.slice(0, 6), record.slice(record.lastIndexOf(' ', tab) + 1, tab));
      if (isSubmodule(id) && (await pending).nested.includes(path)) {
        submodules.push(path);
        await list(path, blobIdOf(id));
      } else {
        files.set(path, id);
      }
    }
  };
  await list('', commit);
  const { links } = await pending;
  addLinkedPaths(files, links);

  const read = async (paths: readonly string[]): Promise<Map<string, Buffer>> => {
    const byRepository = new Map<string, string[]>();
    for (const path of paths.filter((path) => files.has(path))) {
      const link = [...links].find(([from]) => isInside(path, from));
      addTo(byRepository, submodules.findLast((dir) => isInside(link?.[1] ?? path, dir)) ?? '', path);
    }
    const contents = new Map<string, Buffer>();
    for (const [dir, inside] of byRepository) {
      const idOf = (path: string): string => blobIdOf(files.get(path) ?? '');
      const blobs = await readBlobs(join(root, dir), inside.map(idOf));
      for (const path of inside) {
        const blob = blobs.get(idOf(path));
        if (blob) contents.set(path, blob);
      }
    }
    return contents;
  };
  return { files, unfetched, read };
}
