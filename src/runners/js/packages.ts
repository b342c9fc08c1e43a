import { existsSync, realpathSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import { isRecord } from '../../model/collections.ts';
import { childOf, relativeTo, upFrom } from '../../model/paths.ts';
import { INSTALLED_LISTS } from './markers.ts';

export interface Package {
  dir: string;
  manifest: Record<string, unknown>;
  scripts: Map<string, string>;
  dependencies: Set<string>;
  /** Why its package.json cannot be read. */
  problem?: string;
}

const MANAGER_BY_LOCKFILE = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'package-lock.json': 'npm',
  'npm-shrinkwrap.json': 'npm',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
};

/** A folder without a package.json gives an empty package. */
export function readPackage(checkout: Checkout, dir: string): Package {
  const path = childOf(dir, 'package.json');
  let manifest: Record<string, unknown> = {};
  let problem: string | undefined;
  try {
    const parsed: unknown = JSON.parse(checkout.read(path) ?? '{}');
    if (isRecord(parsed)) manifest = parsed;
  } catch {
    problem = `${path} is not valid JSON`;
  }
  const entries = (key: string): [string, unknown][] =>
    isRecord(manifest[key]) ? Object.entries(manifest[key]) : [];
  return {
    dir,
    manifest,
    scripts: new Map(
      entries('scripts').filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
    ),
    dependencies: new Set([...entries('dependencies'), ...entries('devDependencies')].map(([name]) => name)),
    problem,
  };
}

/** The package whose scripts a package manager runs when started in `dir`. */
export function packageAround(checkout: Checkout, dir: string): Package {
  const owner = upFrom(dir).find((folder) => checkout.files.has(childOf(folder, 'package.json')));
  return readPackage(checkout, owner ?? dir);
}

export function managerOf(checkout: Checkout, dir: string): { name: string; dir: string } {
  for (const folder of upFrom(dir)) {
    const name =
      /^(npm|pnpm|yarn|bun)@/.exec(String(readPackage(checkout, folder).manifest.packageManager))?.[1] ??
      Object.entries(MANAGER_BY_LOCKFILE).find(([file]) => checkout.files.has(childOf(folder, file)))?.[1];
    if (name) return { name, dir: folder };
  }
  return { name: 'npm', dir: packageAround(checkout, dir).dir };
}

export function installAdvice(checkout: Checkout, dir: string): string {
  const manager = managerOf(checkout, dir);
  return `run \`${manager.name} install\`${manager.dir ? ` in ${manager.dir}` : ''}`;
}

export function usesPlugAndPlay({ root }: Checkout, dir: string): boolean {
  return upFrom(dir).some((folder) => existsSync(join(root, folder, '.pnp.cjs')));
}

/** The words that start an installed package's program from `dir`. None of them can download it. */
export function installedProgram(checkout: Checkout, dir: string, name: string): string[] | undefined {
  if (!/^[\w.-]+$/.test(name)) return undefined;
  const path = upFrom(dir)
    .map((folder) => childOf(folder, `node_modules/.bin/${name}`))
    .find((candidate) => existsSync(join(checkout.root, candidate)));
  if (path) return [relativeTo(dir, path)];
  if (!usesPlugAndPlay(checkout, dir)) return undefined;
  const { dependencies } = packageAround(checkout, dir);
  const isOwn = dependencies.has(name) || (name === 'playwright' && dependencies.has('@playwright/test'));
  return ['yarn', 'run', ...(isOwn ? [] : ['--top-level']), '--binaries-only', name];
}

/** Changes whenever other packages may be installed for `dir`. */
export function installationStamp({ root, files }: Checkout, dir: string): unknown[] {
  return upFrom(dir).flatMap((folder) => [
    ...Object.keys(MANAGER_BY_LOCKFILE).flatMap((name) => files.get(childOf(folder, name)) ?? []),
    ...INSTALLED_LISTS.flatMap(
      (name) => statSync(join(root, folder, name), { throwIfNoEntry: false })?.mtimeMs ?? [],
    ),
  ]);
}

/** The real path of a program on PATH. */
export function whereIs(program: string): string | undefined {
  const names = process.platform === 'win32' ? [`${program}.exe`, `${program}.cmd`] : [program];
  const found = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find((path) => existsSync(path));
  return found && realpathSync(found);
}
