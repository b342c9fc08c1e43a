// The package graph of a project that has no lockfile, from node_modules.
import type { Checkout } from '../../../checkout/checkout.ts';
import { childOf } from '../../../model/paths.ts';
import { emptyGraph, importerAt, type PackageGraph } from '../../package-graph.ts';
import {
  isTypesPackage,
  rangesIn,
  readInstalled,
  readPackageJson,
  runtimeNamesIn,
  toInstance,
} from './instances.ts';
import { isDevelopmentTool } from './roles.ts';

/** One instance for each name, with the edges of all its copies: that can only add dependants. */
export function installedGraph(dir: string, checkout: Checkout): PackageGraph {
  const graph = emptyGraph();
  const places = new Map<string, string>();
  for (const name of requiredIn(dir, checkout, ['optionalDependencies', 'peerDependencies'])) {
    importerAt(graph, dir).set(name, { id: name, isDeclared: true });
    places.set(childOf(dir, `node_modules/${name}`), name);
  }
  for (const [place, name] of places) {
    const manifest = readPackageJson(checkout, place) ?? readInstalled(checkout, dir, name) ?? {};
    const instance = graph.instances.get(name) ?? toInstance(name, '', '');
    graph.instances.set(name, instance);
    for (const dependency of runtimeNamesIn(manifest)) {
      if (instance.dependencies.has(dependency)) continue;
      instance.dependencies.set(dependency, dependency);
      const nested = `${place}/node_modules/${dependency}`;
      places.set(
        readPackageJson(checkout, nested) ? nested : childOf(dir, `node_modules/${dependency}`),
        dependency,
      );
    }
  }
  return graph;
}

/** The packages that the project's tests may use and whose own needs cannot be read. */
export function notInstalled(dir: string, checkout: Checkout): string[] {
  return requiredIn(dir, checkout).filter(
    (name) => !isDevelopmentTool(name) && !isTypesPackage(name) && !readInstalled(checkout, dir, name),
  );
}

function requiredIn(dir: string, checkout: Checkout, moreKeys: readonly string[] = []): string[] {
  return [
    ...rangesIn(readPackageJson(checkout, dir) ?? {}, [
      'dependencies',
      'devDependencies',
      ...moreKeys,
    ]).keys(),
  ];
}
