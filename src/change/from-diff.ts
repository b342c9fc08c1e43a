// A base that differs from the checkout in what a diff changes, whether or not the diff has been applied.
import { applyPatch, reversePatch } from 'diff';
import type { Checkout } from '../checkout/checkout.ts';
import { hashBlob, markOf } from '../checkout/content-id.ts';
import { childOf, isInside, pathWithin } from '../model/paths.ts';
import { UNKNOWN_CONTENT } from '../model/trace.ts';
import type { DiffedFile } from '../reports/diff.ts';
import type { Snapshot } from './snapshot.ts';

export interface DiffBase extends Snapshot {
  /** The edited files whose other version cannot be worked out. Each counts as changed throughout. */
  inexact: string[];
}

/** The diff's files under every path that the checkout lists them by. @param here the folder that thresher was started in */
export function placeInCheckout(diff: readonly DiffedFile[], checkout: Checkout, here: string): DiffedFile[] {
  const { files, links, nested } = checkout;
  const isHeld = ({ path }: DiffedFile): boolean => files.has(path) || nested.includes(path);
  const fits = (placed: readonly DiffedFile[]): boolean =>
    placed.some(isHeld) && placed.every((file) => file.status !== 'edited' || isHeld(file));
  // `git diff --relative` starts its paths here. Where both readings fit, both count.
  const fromHere = here ? diff.map((file) => ({ ...file, path: childOf(here, file.path) })) : [];
  const placed = fits(fromHere) ? [...fromHere, ...(fits(diff) ? diff : [])] : diff;
  const all = placed.flatMap((file) => {
    const inside = nested.includes(file.path)
      ? [...files.keys()].filter((path) => isInside(path, file.path))
      : [];
    if (inside.length > 0)
      return inside.map((path): DiffedFile => ({ path, status: 'edited', isBinary: false, line: 1 }));
    const aliases = [...links].filter(([, to]) => isInside(file.path, to));
    return [
      file,
      ...aliases.map(([from, to]) => ({ ...file, path: childOf(from, pathWithin(to, file.path)) })),
    ];
  });
  return [...new Map(all.map((file) => [file.path, file])).values()];
}

export function baseOfDiff(diff: readonly DiffedFile[], checkout: Checkout, objectFormat: string): DiffBase {
  const files = new Map(checkout.files);
  const contents = new Map<string, Buffer>();
  const inexact: string[] = [];
  for (const file of diff) {
    const { path, status } = file;
    const id = checkout.files.get(path);
    // What comes and goes differs by its absence on one side, whichever side the checkout is.
    if (id !== undefined && status !== 'edited') {
      files.delete(path);
      continue;
    }
    const before = textBefore(file, id === undefined ? '' : (checkout.read(path) ?? ''));
    const content = before === undefined ? undefined : Buffer.from(before);
    const oldId = content && hashBlob(objectFormat, content);
    // The ids differ where the diff left something out, as `git diff -w` does.
    if (!content || !oldId?.startsWith(file.oldId ?? '')) {
      files.set(path, UNKNOWN_CONTENT);
      if (status === 'edited') inexact.push(path);
      continue;
    }
    contents.set(path, content);
    files.set(path, oldId + markOf(id ?? ''));
  }
  const read = async (paths: readonly string[]): Promise<Map<string, Buffer>> =>
    new Map(
      paths.flatMap((path): [string, Buffer][] => {
        const text =
          files.has(path) && files.get(path) === checkout.files.get(path) ? checkout.read(path) : undefined;
        const content = contents.get(path) ?? (text === undefined ? undefined : Buffer.from(text));
        return content ? [[path, content]] : [];
      }),
    );
  return { files, unfetched: [], read, inexact };
}

/** Undefined unless the text is plainly what the patch leads to. */
function textBefore({ patch, status }: DiffedFile, text: string): string | undefined {
  if (!patch || patch.hunks.length === 0) return undefined;
  const before = applyPatch(text, reversePatch(patch));
  const mayBeUnapplied = status === 'edited' && applyPatch(text, patch) !== false;
  return before === false || before === text || mayBeUnapplied ? undefined : before;
}

/** The same base, with only these of its differences from the checkout. */
export function withOnly(base: Snapshot, checkout: Checkout, paths: readonly string[]): Snapshot {
  const files = new Map(checkout.files);
  for (const path of paths) {
    const id = base.files.get(path);
    if (id === undefined) files.delete(path);
    else files.set(path, id);
  }
  return { ...base, files };
}
