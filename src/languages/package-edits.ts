// What holds for an edit to any manifest or lockfile, whatever its format.
import { messageOf } from '../model/errors.ts';
import type { ManifestEffect, ProjectEffect } from '../model/manifest.ts';
import { listed } from '../model/wording.ts';
import type { ManifestEdit } from './manifests.ts';

const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: |$)/m;

export function wholeProject(dir: string, reason: string): ProjectEffect[] {
  return [{ kind: 'project', dir, reason }];
}

/** No effect where no key changed. */
export function changedSettings(dir: string, keys: readonly string[]): ProjectEffect[] {
  return keys.length === 0 ? [] : wholeProject(dir, `changed ${listed(keys.map((key) => `"${key}"`))}`);
}

/** Package effects stay beside the project's, as in a workspace they may reach other folders. */
export function withSettings(
  dir: string,
  keys: readonly string[],
  effects: ManifestEffect[],
): ManifestEffect[] {
  if (keys.length === 0) return effects;
  return [...changedSettings(dir, keys), ...effects.filter(({ kind }) => kind === 'package')];
}

/** Hands both texts to `compare`, and widens to the project in `dir` where they cannot be compared. */
export function compareEdit(
  { before, after }: ManifestEdit,
  dir: string,
  compare: (before: string, after: string) => ManifestEffect[],
): ManifestEffect[] {
  if (before === undefined) return wholeProject(dir, 'was added');
  if (after === undefined) return wholeProject(dir, 'was deleted');
  const [old, next] = [cleanText(before), cleanText(after)];
  if (CONFLICT_MARKER.test(old) || CONFLICT_MARKER.test(next))
    return wholeProject(dir, 'has merge conflict markers');
  return widenOnError(dir, () => compare(old, next));
}

export function widenOnError(dir: string, effects: () => ManifestEffect[]): ManifestEffect[] {
  try {
    return effects();
  } catch (error) {
    return wholeProject(dir, `cannot be read: ${messageOf(error).split('\n', 1)[0]?.slice(0, 160)}`);
  }
}

export function cleanText(text: string): string {
  return text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}
