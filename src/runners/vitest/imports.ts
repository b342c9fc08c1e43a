import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { Checkout } from '../../checkout/checkout.ts';
import { unique } from '../../model/collections.ts';
import { escapeRegExp } from '../../model/patterns.ts';
import type { Alias, ImportSettings } from '../../model/suite.ts';
import { aliasTarget, insideRepository } from '../js/modules.ts';
import type { ListedAlias, ListedProject } from './config.ts';

/** Vite's and Vitest's own plugins, and those that compile a file or resolve as TypeScript does. */
const KNOWN_PLUGIN =
  /^(?:vite:|vitest(?:$|[:-])|builtin:|native:|alias$|commonjs$|vite-tsconfig-paths|vite-plugin-svelte(?:$|[:-](?!kit))|vite-plugin-svgr|vite-plugin-checker|solid$|preact:|prefresh|@tailwindcss\/|nx-vite-ts-paths|swc$|@mdx-js\/)/;
const ADDS_IMPORTS = /auto-?import|unimport|vue-components|inject$/;
const OWN_POOLS = /^(?:threads|forks|vmThreads|vmForks|browser|typescript)$/;

export function importSettings({ root }: Checkout, project: ListedProject): ImportSettings {
  const aliases = project.aliases.flatMap((alias) => toAlias(root, project.root, alias));
  const jsxImportSources = unique(
    project.jsxImportSources.flatMap(
      (source) => aliasTarget(root, source.startsWith('.') ? join(project.root, source) : source) ?? [],
    ),
  );
  const doubt = doubtOf(project);
  return {
    // Vitest also looks for `src/cart` and `/src/cart` under the project's root.
    roots: insideRepository(root, [project.root]),
    ...(aliases.length > 0 && { aliases }),
    extensions: project.extensions,
    ...(jsxImportSources.length > 0 && { jsxImportSources }),
    ...(doubt && { doubt }),
  };
}

function toAlias(root: string, projectRoot: string, { find, replacement }: ListedAlias): Alias[] {
  if (typeof find !== 'string' && find.source.includes('@vite')) return [];
  const fromProject = join(projectRoot, replacement);
  const stem = fromProject.replace(/[^\\/]*\$\d.*/, '');
  // Vite also takes `/src` and `./src` as paths from the project's root.
  const isFromProject = replacement.startsWith('.') || (isAbsolute(replacement) && existsSync(stem));
  const targets = unique(
    [replacement, ...(isFromProject ? [fromProject] : [])].flatMap(
      (target) => aliasTarget(root, target) ?? [],
    ),
  );
  if (targets.length === 0) return [];
  if (typeof find !== 'string')
    return [{ pattern: find.source, ...(find.flags && { flags: find.flags }), targets, replaces: 'match' }];
  // The repository's root is `/`, and a second slash must not follow it.
  const leadsToRoot = targets.includes('/');
  const joined = targets.map((target) => (leadsToRoot && target !== '/' ? `${target}/` : target));
  const end = leadsToRoot ? '(?:/|$)' : '(?=/|$)';
  return [{ pattern: `^${escapeRegExp(find)}${end}`, targets: joined, replaces: 'match' }];
}

function doubtOf({ plugins, aliases, pool, movesSnapshots }: ListedProject): string | undefined {
  const plugin = plugins.find(
    ({ name, mayResolve }) => !KNOWN_PLUGIN.test(name) && (mayResolve || ADDS_IMPORTS.test(name)),
  );
  if (plugin) return `the Vite plugin ${plugin.name} may resolve or add imports`;
  if (aliases.some(({ hasResolver }) => hasResolver)) return 'an alias has a customResolver';
  if (!OWN_POOLS.test(pool)) return `the pool ${pool} decides what a test loads`;
  return movesSnapshots ? 'resolveSnapshotPath decides where snapshots are kept' : undefined;
}
