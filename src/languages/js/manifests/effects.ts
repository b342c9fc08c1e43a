import { loadAll } from 'js-yaml';
import type { Checkout } from '../../../checkout/checkout.ts';
import type { ManifestEffect } from '../../../model/manifest.ts';
import { baseName, parentOf } from '../../../model/paths.ts';
import type { ManifestContext, ManifestEdit } from '../../manifests.ts';
import { packageChanges } from '../../package-changes.ts';
import {
  changedSettings,
  compareEdit,
  wholeProject,
  widenOnError,
  withSettings,
} from '../../package-edits.ts';
import { changedKeys, type KeyChanges, keyChanges } from '../../package-keys.ts';
import { type Table, tableOf } from '../../package-values.ts';
import { doubtAboutDependants, withDependants } from './dependants.ts';
import { lockfileFor, readLockfile, recordsPeers } from './lockfiles.ts';
import { packageJsonChanges } from './package-json.ts';
import { PNPM_RULES } from './requirements.ts';
import { toEffect } from './roles.ts';

/** The scope and name in `@scope+name+1.0.0.patch` or `name@1.0.0.patch`. Tools differ on how they write the slash. */
const PATCHED_PACKAGE = /^(?:(@.+?)(?:\+|__|%2F))?([^+@]+)[+@]/i;

export function jsEffects(edit: ManifestEdit, context: ManifestContext): ManifestEffect[] {
  const { path } = edit;
  if (path.endsWith('.patch')) return patchEffects(edit, context);
  const dir = parentOf(path);
  return compareEdit(edit, dir, (before, after) => {
    switch (baseName(path)) {
      case 'package.json':
        return keyEffects(packageJsonChanges(before, after, dir, context.checkout), dir, context);
      case 'pnpm-workspace.yaml':
        return keyEffects(keyChanges(readYaml(before), readYaml(after), PNPM_RULES), dir, context);
      default:
        return lockfileEffects(path, before, after, context.checkout);
    }
  });
}

function lockfileEffects(path: string, before: string, after: string, checkout: Checkout): ManifestEffect[] {
  const dir = parentOf(path);
  const [old, next] = [readLockfile(path, before, checkout), readLockfile(path, after, checkout)];
  const settings = changedKeys(old.settings, next.settings);
  if (settings.length > 0) return changedSettings(dir, settings);
  const effects = packageChanges(dir, old, next).map(toEffect);
  if (recordsPeers(path, after)) return effects;
  // It is the project that provides a peer, so only what it declares can be one.
  const possiblePeers = effects.filter(({ role }) => role === 'top-level');
  return doubtAboutDependants(possiblePeers, dir, checkout, next) ?? effects;
}

function keyEffects(changes: KeyChanges, dir: string, context: ManifestContext): ManifestEffect[] {
  const { settings, packages, declared } = changes;
  const { checkout, changedPaths } = context;
  const lockfile = lockfileFor(dir, checkout);
  const named = [...packages].map(([name, reason]) =>
    toEffect({ dir, name, reason, isDeclared: declared.has(name), isTypesOnly: false }),
  );
  // A lockfile that changed as well says what was really installed, and what depends on it.
  const isLocked = lockfile !== undefined && changedPaths.has(lockfile);
  const effects = named.length === 0 || isLocked ? named : withDependants(named, dir, checkout);
  return withSettings(dir, settings, effects);
}

/** patch-package and Bun leave no trace of a patch's content in the lockfile. */
function patchEffects({ path }: ManifestEdit, { checkout }: ManifestContext): ManifestEffect[] {
  const dir = parentOf(parentOf(path));
  const innermost = baseName(path).split('++').at(-1) ?? '';
  const [, scope, bare] = PATCHED_PACKAGE.exec(innermost) ?? [];
  if (bare === undefined) return wholeProject(dir, 'patches a package');
  const name = scope ? `${scope}/${bare}` : bare;
  const patched = toEffect({ dir, name, reason: `patches ${name}`, isDeclared: false, isTypesOnly: false });
  return widenOnError(dir, () => withDependants([patched], dir, checkout));
}

function readYaml(text: string): Table {
  return tableOf(loadAll(text)[0]);
}
