// What an edit to go.mod, go.sum or go.work does.
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { ManifestEffect, PackageEffect } from '../../model/manifest.ts';
import { baseName, childOf, parentOf } from '../../model/paths.ts';
import { readText } from '../../system/files.ts';
import type { ManifestContext, ManifestEdit } from '../manifests.ts';
import { changedSettings, compareEdit, wholeProject } from '../package-edits.ts';
import { changedKeys } from '../package-keys.ts';
import { sideBySide } from '../package-pairs.ts';
import {
  argumentOf,
  folderOf,
  type ModFile,
  parseModFile,
  replacementsOf,
  requirementsOf,
  workFileOf,
} from './mod-file.ts';

/** These say nothing of how the module's own packages are built. */
const INERT = ['retract', 'tool'];

export function effectsOf(edit: ManifestEdit, { checkout }: ManifestContext): ManifestEffect[] {
  const dir = parentOf(edit.path);
  const name = baseName(edit.path);
  // In a workspace, each module's requirements hold for all.
  const scope = workFileOf(dir, checkout.read)?.dir ?? dir;
  return compareEdit(edit, scope, (before, after) => {
    if (name.endsWith('.sum')) {
      const file = parseModFile(checkout.read(childOf(dir, 'go.mod')) ?? '');
      return spread(lostSums(before, after, file), file, dir, scope, checkout.read);
    }
    const [old, next] = [parseModFile(before), parseModFile(after)];
    const keys = changedKeys(old, next).filter((key) => !INERT.includes(key));
    const settings = keys.filter((key) => name === 'go.work' || (key !== 'require' && key !== 'replace'));
    if (settings.length > 0 || keys.length === 0) return changedSettings(scope, settings);
    // Before 1.17, go.mod does not list the modules that are needed only indirectly.
    if (!/^1\.(?:1[7-9]|[2-9]\d)/.test(argumentOf(next, 'go') ?? ''))
      return wholeProject(scope, 'changed a requirement');
    return spread(changedModules(old, next), next, dir, scope, checkout.read);
  });
}

function changedModules(old: ModFile, next: ModFile): Map<string, string> {
  const reasons = new Map<string, string>();
  for (const [module, was, now] of sideBySide(requirementsOf(old), requirementsOf(next))) {
    if (was === now) continue;
    if (was && now) reasons.set(module, `bumps ${module} ${was} → ${now}`);
    else reasons.set(module, `${now ? 'adds' : 'removes'} ${module}`);
  }
  const linesOf = (file: ModFile): Set<string> =>
    new Set(file.get('replace')?.map((words) => words.join(' ')));
  const [before, after] = [linesOf(old), linesOf(next)];
  for (const line of [...before, ...after]) {
    const module = line.replace(/ .*/, '');
    if (before.has(line) !== after.has(line)) reasons.set(module, `changes what replaces ${module}`);
  }
  return reasons;
}

/** A sum that is new changes nothing. Without that of a required version, its users no longer build. */
function lostSums(before: string, after: string, file: ModFile): Map<string, string> {
  const kept = new Set(after.split('\n'));
  const required = requirementsOf(file);
  const lost = before.split('\n').flatMap((line): [string, string][] => {
    const [module = '', version = ''] = line.split(/ |\/go\.mod /);
    return !kept.has(line) && required.get(module) === version
      ? [[module, `changes the sum of ${module}`]]
      : [];
  });
  return new Map(lost);
}

/** Adds the modules that require a changed one, or whose requirements are not known. */
function spread(
  reasons: Map<string, string>,
  file: ModFile,
  dir: string,
  scope: string,
  read: (path: string) => string | undefined,
): PackageEffect[] {
  const required = reasons.size > 0 ? [...requirementsOf(file)] : [];
  const needs = new Map(
    required.map(([module, version]) => [module, needsOf(module, version, file, dir, read)]),
  );
  const reached = new Map([...reasons].map(([module, reason]) => [module, { reason, origin: module }]));
  for (const [changed, cause] of reached)
    for (const [module, its] of needs)
      if (!reached.has(module) && (!its || its.has(changed))) reached.set(module, cause);
  return [...reached].map(([name, { reason, origin }]) => ({
    kind: 'package',
    dir: scope,
    name,
    importNames: [name],
    role: 'library',
    reason: name === origin ? reason : `${reason}, which ${name} may depend on`,
  }));
}

/** Undefined where the module has not been downloaded, or is too old to say. */
function needsOf(
  module: string,
  version: string,
  file: ModFile,
  dir: string,
  read: (path: string) => string | undefined,
): Map<string, string> | undefined {
  const fitting = replacementsOf(file).filter(
    (one) => one.module === module && (one.version ?? version) === version,
  );
  const replacement = fitting.find((one) => one.version) ?? fitting[0];
  const folder = replacement && folderOf(replacement, dir);
  const [path = '', at = ''] = replacement?.target ?? [module, version];
  const text = folder === undefined ? readText(downloadedModFile(path, at)) : read(childOf(folder, 'go.mod'));
  const own = text === undefined ? undefined : parseModFile(text);
  return own?.has('go') ? requirementsOf(own) : undefined;
}

function downloadedModFile(module: string, version: string): string {
  const { GOMODCACHE, GOPATH } = process.env;
  const cache = GOMODCACHE || join(GOPATH?.split(delimiter)[0] || join(homedir(), 'go'), 'pkg', 'mod');
  const escaped = `${module}/@v/${version}.mod`.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);
  return join(cache, 'cache', 'download', escaped);
}
