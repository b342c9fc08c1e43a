// A Python environment holds one copy of each name, so here an instance's id is its name.
import { getOrCreate } from '../../../model/collections.ts';
import type { PackageEffect } from '../../../model/manifest.ts';
import { isInside, resolveFrom } from '../../../model/paths.ts';
import { type PackageChange, packageChanges } from '../../package-changes.ts';
import { importerAt, type PackageGraph, type PackageInstance, reachableFrom } from '../../package-graph.ts';
import { type Contents, contentsOf, type Distributions, isEditable, needsOf } from './distributions.ts';
import {
  guessedImportName,
  isDevelopmentTool,
  knownImportNames,
  looksLikePytestPlugin,
} from './known-packages.ts';

export function instanceNamed(graph: PackageGraph, name: string): PackageInstance {
  return getOrCreate(graph.instances, name, () => ({
    name,
    version: '',
    source: '',
    dependencies: new Map(),
  }));
}

export function addEdge(graph: PackageGraph, name: string, dependency: string): void {
  instanceNamed(graph, name).dependencies.set(dependency, dependency);
}

export function declare(graph: PackageGraph, dir: string, name: string): void {
  importerAt(graph, dir).set(name, { id: name, isDeclared: true });
}

/** Notes that the project at a relative path is installed here, and so uses these packages. */
export function addProject(graph: PackageGraph, from: string, relative: string): void {
  const folder = resolveFrom(from, relative);
  if (folder !== undefined) importerAt(graph, folder);
}

/** A lockfile for several Pythons or systems may hold several versions of a name. Any of them may be in use. */
export function addVersion(graph: PackageGraph, name: string, version: string, source: string): void {
  const instance = instanceNamed(graph, name);
  const merge = (known: string, part: string, separator: string): string =>
    (known ? [...known.split(separator), part] : [part]).sort().join(separator);
  instance.version = merge(instance.version, version, ', ');
  instance.source = merge(instance.source, `${version} ${source}`, '\n');
}

/** Declares each package that no other depends on, for the formats that do not say what the project asks for. */
export function declareRoots(graph: PackageGraph, dir: string): void {
  const needed = new Set(
    [...graph.instances.values()].flatMap(({ dependencies }) => [...dependencies.keys()]),
  );
  for (const name of graph.instances.keys()) if (!needed.has(name)) declare(graph, dir, name);
}

/** Compares two graphs, which may be the same one, after adding to them what the installed metadata knows. */
export function environmentEffects(
  dir: string,
  [before, after]: readonly [PackageGraph, PackageGraph],
  distributions: Distributions,
  edited?: ReadonlyMap<string, string>,
): PackageEffect[] {
  const graphs = before === after ? [after] : [before, after];
  addInstalled(dir, graphs, distributions);
  const inUse = new Set(graphs.flatMap((graph) => [...neededByMoreThanTools(graph)]));
  const contents = new Map<string, Contents>();
  const contentsFor = (name: string): Contents =>
    getOrCreate(contents, name, () => contentsOf(distributions.get(name) ?? []));
  const isLocal = (name: string): boolean => graphs.some((graph) => graph.instances.get(name)?.isLocal);

  const toEffect = ({ dir, name, isDeclared, reason }: PackageChange): PackageEffect => {
    const installed = contentsFor(name);
    const sure = installed.importNames ?? knownImportNames(name);
    const isPlugin = installed.loadsItself || (!distributions.has(name) && looksLikePytestPlugin(name));
    // A wrong guess matches no import, which for a top-level package widens.
    const mayLoadUnseen = isDeclared || (!sure && inUse.has(name) && !isLocal(name));
    const otherRole = mayLoadUnseen && !isDevelopmentTool(name) ? 'top-level' : 'library';
    const role = isPlugin ? 'plugin' : otherRole;
    return { kind: 'package', dir, name, importNames: sure ?? [guessedImportName(name)], role, reason };
  };
  // A project installed from a folder elsewhere in the repository runs in this environment too.
  const elsewhere = graphs
    .flatMap(({ importers }) => [...importers.keys()])
    .filter((folder) => !isInside(folder, dir));
  for (const graph of graphs)
    for (const folder of new Set([dir, ...elsewhere])) {
      const importable = importerAt(graph, folder);
      for (const name of graph.instances.keys()) {
        // The project's own code is followed as source, unless pytest loads it into every test as a plugin.
        const isListed = !isLocal(name) || contentsFor(name).loadsItself;
        if (isListed && !importable.has(name)) importable.set(name, { id: name, isDeclared: false });
      }
    }
  return packageChanges(dir, before, after, edited).map(toEffect);
}

/** Metadata adds the edges that a file leaves out, such as unused extras, and what was installed beside it. */
function addInstalled(dir: string, graphs: readonly PackageGraph[], distributions: Distributions): void {
  const installed = [...distributions].map(([name, folders]) => ({ name, folders, ...needsOf(folders) }));
  const needed = new Set(installed.flatMap(({ required }) => required));
  for (const { name, folders, required, optional } of installed) {
    const isStranger = !graphs.some((graph) => graph.instances.has(name));
    for (const graph of graphs) {
      if (isStranger) {
        const isLocal = isEditable(folders);
        instanceNamed(graph, name).isLocal = isLocal;
        if (!isLocal && !needed.has(name)) declare(graph, dir, name);
      }
      if (!graph.instances.has(name)) continue;
      for (const dependency of [...required, ...optional]) addEdge(graph, name, dependency);
    }
  }
}

function neededByMoreThanTools(graph: PackageGraph): Set<string> {
  const declared = [...graph.importers.values()].flatMap((importable) => [...importable]);
  const roots = declared.filter(([name, { isDeclared }]) => isDeclared && !isDevelopmentTool(name));
  return reachableFrom(
    graph,
    roots.map(([name]) => name),
  );
}
