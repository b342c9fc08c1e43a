// Uncommitted files that were tested. Git does not hold them, so a later edit could not be compared with them.
import { join } from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import { blobIdOf, hasContentId } from '../checkout/content-id.ts';
import { languageOf, languageOfManifest } from '../languages/index.ts';
import type { RecordedTree } from '../model/trace.ts';
import { Cache } from '../system/cache.ts';
import { readBytes } from '../system/files.ts';
import type { Snapshot } from './snapshot.ts';

const LARGEST_DRAFT_BYTES = 2 * 1024 * 1024;

export class Drafts {
  readonly #cache: Cache<string>;

  constructor(stateDir: string) {
    this.#cache = new Cache(stateDir, 'drafts');
  }

  keep({ root }: Checkout, { edits }: RecordedTree): void {
    for (const [path, id] of edits) {
      if (!id || !(languageOf(path) || languageOfManifest(path)) || this.#cache.get(blobIdOf(id))) continue;
      const content = readBytes(join(root, path));
      if (content && content.length <= LARGEST_DRAFT_BYTES && hasContentId(content, id))
        this.#cache.set(blobIdOf(id), content.toString('base64'));
    }
    this.#cache.save();
  }

  /** The recorded tree, given the snapshot of its commit. */
  restore({ edits }: RecordedTree, committed: Snapshot): Snapshot {
    if (edits.length === 0) return committed;
    const files = new Map(committed.files);
    for (const [path, id] of edits) id === null ? files.delete(path) : files.set(path, id);
    const read = async (paths: readonly string[]): Promise<Map<string, Buffer>> => {
      const contents = await committed.read(
        paths.filter((path) => files.get(path) === committed.files.get(path)),
      );
      for (const path of paths) {
        const draft = contents.has(path) ? undefined : this.#cache.get(blobIdOf(files.get(path) ?? ''));
        if (draft !== undefined) contents.set(path, Buffer.from(draft, 'base64'));
      }
      return contents;
    };
    return { files, unfetched: committed.unfetched, read };
  }
}
