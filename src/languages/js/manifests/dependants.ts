// What depends on a package that was edited by name, while the lockfile stayed as it was or there is none.
import type { Checkout } from '../../../checkout/checkout.ts';
import { unique } from '../../../model/collections.ts';
import type { ManifestEffect, PackageEffect } from '../../../model/manifest.ts';
import { childOf, isInside, parentOf } from '../../../model/paths.ts';
import { packageChanges } from '../../package-changes.ts';
import { cleanText, wholeProject } from '../../package-edits.ts';
import type { PackageGraph } from '../../package-graph.ts';
import { installedGraph, notInstalled } from './installed.ts';
import { readPackageJson } from './instances.ts';
import { lockfileFor, readLockfile, recordsPeers } from './lockfiles.ts';
import { isDevelopmentTool, toEffect } from './roles.ts';

export function withDependants(named: PackageEffect[], dir: string, checkout: Checkout): ManifestEffect[] {
  const locked = lockedGraph(dir, checkout);
  const loadable = named.find(canBeLoaded);
  if (!locked && loadable && isWorkspaceRoot(dir, checkout)) {
    return wholeProject(dir, `${loadable.reason}, and no lockfile tells what depends on that`);
  }
  const doubt = locked?.hasPeers ? undefined : doubtAboutDependants(named, dir, checkout, locked?.graph);
  if (doubt) return doubt;

  const graph = locked?.graph ?? installedGraph(dir, checkout);
  const edited = new Map<string, string>();
  for (const { name, reason } of named) {
    const behindAlias = graph.instances.get(graph.importers.get(dir)?.get(name)?.id ?? '')?.name;
    edited.set(name, reason).set(behindAlias ?? name, reason);
  }
  const effects = new Map(named.map((effect) => [`${dir}\0${effect.name}`, effect]));
  for (const change of packageChanges(dir, graph, graph, edited)) {
    const key = `${change.dir}\0${change.name}`;
    if (isInside(change.dir, dir) && (change.isDeclared || !effects.has(key)))
      effects.set(key, toEffect(change));
  }
  return [...effects.values()];
}

/** A project effect where dependants must be read from node_modules and it is incomplete. */
export function doubtAboutDependants(
  changed: readonly PackageEffect[],
  dir: string,
  checkout: Checkout,
  graph?: PackageGraph,
): ManifestEffect[] | undefined {
  const loadable = changed.filter(canBeLoaded);
  const [first] = loadable;
  if (!first) return undefined;
  const names = new Set(loadable.map(({ name }) => name));
  const projects = unique([dir, ...(graph?.importers.keys() ?? [])]).filter((project) =>
    isInside(project, dir),
  );
  const missing = projects
    .flatMap((project) => notInstalled(project, checkout))
    .find((name) => !names.has(name));
  if (missing === undefined) return undefined;
  return wholeProject(dir, `${first.reason}, and ${missing} is not installed to tell whether it uses that`);
}

function lockedGraph(
  dir: string,
  checkout: Checkout,
): { graph: PackageGraph; hasPeers: boolean } | undefined {
  const path = lockfileFor(dir, checkout);
  if (path === undefined) return undefined;
  const text = cleanText(checkout.read(path) ?? '');
  const graph = readLockfile(path, text, checkout);
  // A lockfile further up may belong to another project.
  const covers = parentOf(path) === dir || graph.importers.has(dir);
  return covers ? { graph, hasPeers: recordsPeers(path, text) } : undefined;
}

function canBeLoaded({ name, role }: PackageEffect): boolean {
  return role !== 'types' && !isDevelopmentTool(name);
}

function isWorkspaceRoot(dir: string, checkout: Checkout): boolean {
  return (
    Boolean(readPackageJson(checkout, dir)?.workspaces) ||
    checkout.files.has(childOf(dir, 'pnpm-workspace.yaml'))
  );
}
