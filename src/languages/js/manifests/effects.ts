import type { ManifestEffect } from '../../../model/manifest.ts';
import { parentOf } from '../../../model/paths.ts';
import type { ManifestContext, ManifestEdit } from '../../manifests.ts';

export function jsEffects({ path }: ManifestEdit, _context: ManifestContext): ManifestEffect[] {
  return [{ kind: 'project', dir: parentOf(path), reason: 'changed' }];
}
