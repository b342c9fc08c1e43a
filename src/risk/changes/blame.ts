// Follows each line from the change that wrote it, to learn which changes a later fix had to touch.
import type { LoggedFile } from '../../model/logged-change.ts';

export class Blame<Owner> {
  readonly #owners = new Map<string, (Owner | undefined)[]>();

  /** Enters a change, and returns the owners of the lines that it replaced or deleted. */
  rewrite(files: readonly LoggedFile[], ownerOf: (file: LoggedFile) => Owner | undefined): Set<Owner> {
    const touched = new Set<Owner>();
    const rewritten = files.map((file) => {
      const [before, owner] = [this.#owners.get(file.from ?? '') ?? [], ownerOf(file)];
      const after: (Owner | undefined)[] = [];
      let at = 0;
      for (const { start, deleted, added } of [
        ...file.hunks,
        { start: before.length, deleted: 0, added: 0 },
      ]) {
        for (; at < start; at++) after.push(before[at]);
        // To delete a whole file is no fix of each of its lines.
        for (; at < start + deleted; at++)
          if (before[at] !== undefined && !file.isGone) touched.add(before[at] as Owner);
        for (let count = 0; count < added; count++) after.push(owner);
      }
      return [file, after] as const;
    });
    for (const { from } of files) this.#owners.delete(from ?? '');
    for (const [{ path, isGone }, owners] of rewritten) if (!isGone) this.#owners.set(path, owners);
    return touched;
  }
}
