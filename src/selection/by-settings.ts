// Tests that a manifest, a lockfile or a project's tooling can affect.
import type { Node } from '../graph/graph.ts';
import { LANGUAGES } from '../languages/index.ts';
import { type FileChange, verbOf } from '../model/change.ts';
import type { PackageEffect } from '../model/manifest.ts';
import { isInside } from '../model/paths.ts';
import type { Suite } from '../model/suite.ts';
import type { Findings, Seeds } from './findings.ts';
import { nodesInside, type Projects, projectOf } from './projects.ts';

export function selectByPackages(findings: Findings, suite: Suite, changes: readonly FileChange[]): void {
  const seeds: Seeds = new Map();
  for (const [path, effect] of packagesChanged(suite, changes)) {
    const [nodes, how] = usersOf(findings, suite, effect);
    for (const node of nodes)
      if (!seeds.has(node)) seeds.set(node, `${how} ${effect.name}, and ${path} ${effect.reason}`);
  }
  findings.select('package', seeds);
}

/** Those of the suite's language, each with the manifest or lockfile that changes it. */
export function packagesChanged(
  suite: Suite,
  changes: readonly FileChange[],
): [path: string, PackageEffect][] {
  return changes.flatMap(({ path, manifest }) =>
    (manifest?.language === suite.language ? manifest.effects : [])
      .filter((effect) => effect.kind === 'package')
      .map((effect): [string, PackageEffect] => [path, effect]),
  );
}

function usersOf({ graph }: Findings, suite: Suite, effect: PackageEffect): [nodes: Node[], how: string] {
  const { dir, name, importNames, role } = effect;
  if (role === 'types')
    return [graph.checksTypes ? nodesInside(graph, dir, suite.dir) : [], 'is type-checked against'];
  const isTool = [name, ...(importNames ?? [])].some((known) => suite.toolPackages.includes(known));
  if (role === 'plugin' || isTool) return [nodesInside(graph, dir, suite.dir), 'runs under'];

  // The suite's own manifest supplies packages to all the code that its tests load, wherever that lies.
  const isSupplied = (node: Node): boolean => isInside(suite.dir, dir) || isInside(node.file, dir);
  const importersOf = (matches: (imported: string) => boolean): Node[] =>
    [...graph.importers].flatMap(([imported, nodes]) => (matches(imported) ? nodes.filter(isSupplied) : []));
  const importers = importersOf(
    (imported) => importNames?.some((known) => overlap(imported, known)) ?? false,
  );
  if (importNames && (importers.length > 0 || role === 'library')) return [importers, 'imports'];
  return [
    importersOf((imported) => !LANGUAGES[suite.language].isStandard?.(imported)),
    'uses packages that may load',
  ];
}

/** One is the other, or a module inside it. */
export function overlap(one: string, other: string): boolean {
  const [short, long] = one.length < other.length ? [one, other] : [other, one];
  return long.startsWith(short) && /^(?:[./]|$)/.test(long.slice(short.length));
}

export function selectByProject(
  findings: Findings,
  suite: Suite,
  changes: readonly FileChange[],
  projects: Projects,
): void {
  const seeds: Seeds = new Map();
  for (const [dir, reason] of projectsChanged(suite, changes, projects)) {
    for (const node of nodesInside(findings.graph, dir, suite.dir))
      seeds.set(node, `depends on the project in which ${reason}`);
  }
  findings.select('config', seeds);
}

/** The folders of the projects whose settings changed, each with a clause that says how. */
export function projectsChanged(
  suite: Suite,
  changes: readonly FileChange[],
  projects: Projects,
): Map<string, string> {
  const reasons = new Map<string, string>();
  for (const change of changes) {
    const { path, role, manifest } = change;
    for (const effect of manifest?.language === suite.language ? manifest.effects : []) {
      if (effect.kind === 'project') reasons.set(effect.dir, `${path} ${effect.reason}`);
    }
    if (manifest || (role !== 'tooling' && role !== 'foreign')) continue;
    const what =
      role === 'tooling'
        ? 'which sets up how it is built or tested'
        : 'whose language thresher does not read';
    // Who uses code that cannot be read is not known either, so it never stops at a project without tests.
    const dir = projectOf(path, role === 'tooling' ? projects.all : projects.tested());
    reasons.set(dir, `${path}, ${what}, ${verbOf(change)}`);
  }
  return reasons;
}
