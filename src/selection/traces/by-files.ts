// The nodes of a recording that changed files touch directly.
import type { Comparison } from '../../change/comparison.ts';
import { REACHES } from '../../languages/anatomy.ts';
import { type FileChange, isSubstantial, verbOf } from '../../model/change.ts';
import type { PackageEffect } from '../../model/manifest.ts';
import { baseName, isInside, parentOf, upFrom } from '../../model/paths.ts';
import type { Suite } from '../../model/suite.ts';
import type { InputKind } from '../../model/trace.ts';
import { overlap, packagesChanged, projectsChanged } from '../by-settings.ts';
import type { Projects } from '../projects.ts';
import type { Names } from './by-names.ts';
import { nodesMentioning } from './routes.ts';
import { labelOfInput, type TraceGraph, type TraceSeeds } from './trace-graph.ts';

export interface TracedSuite {
  suite: Suite;
  projects: Projects;
  names: Names;
}

export function seedsByFile(
  graph: TraceGraph,
  comparison: Comparison,
  { suite, names }: TracedSuite,
): TraceSeeds {
  const { changes, edits, folders } = comparison;
  const seeds: TraceSeeds = new Map();
  const add = (node: number | undefined, reason: string): void => {
    if (node !== undefined && !seeds.has(node)) seeds.set(node, reason);
  };
  const touch = (kind: InputKind, path: string, reason: string): void => add(graph.find(kind, path), reason);

  for (const change of changes) {
    const { path, status, code } = change;
    const which = `${path}, which ${verbOf(change)}`;
    const edit = edits.get(path);
    for (const id of edit?.routines ?? [])
      add(graph.find('function', path, id), `ran ${labelOfInput(['function', path, id])}, which changed`);
    if (!edit || edit.load)
      touch('load', path, `loads ${code?.problem ? `${path}, which ${code.problem}` : which}`);
    touch('read', path, `read ${which}`);
    // Of a data file, its size or its time may have been wanted.
    if (status !== 'edited' || !code) touch('probe', path, `looked for ${which}`);
    if (path.includes('__pycache__/')) continue;
    for (const folder of upFrom(path)) touch('tree', folder, `may have read ${which}`);
    if (status === 'edited') continue;
    for (const entry of withItsFolders(path, folders)) {
      touch('list', parentOf(entry), `listed ${parentOf(entry) || '.'}/, where ${path} ${verbOf(change)}`);
      touch('probe', entry, `looked for ${entry}, and ${path} ${verbOf(change)}`);
      touch('list', entry, `listed ${entry}/, where ${path} ${verbOf(change)}`);
    }
  }

  for (const [node, reason] of byNewModules(graph, comparison, suite, names)) add(node, reason);
  for (const [node, reason] of byPackages(graph, changes, suite)) add(node, reason);
  const any = changes.find(isSubstantial);
  for (const [node, [, , command]] of any ? graph.all('program') : [])
    add(node, `started \`${command}\`, which left no trace and may use the changed file ${any?.path}`);
  return seeds;
}

export function seedsByProject(
  graph: TraceGraph,
  { changes }: Comparison,
  { suite, projects }: TracedSuite,
): TraceSeeds {
  const seeds: TraceSeeds = new Map();
  for (const [dir, reason] of projectsChanged(suite, changes, projects)) {
    for (const [node, [, path]] of graph.all('load'))
      if (isInside(path, dir)) seeds.set(node, `depends on the project in which ${reason}`);
  }
  return seeds;
}

/** Traces with a gap through which this change could pass, each with the reason. */
export function gapsFor(graph: TraceGraph, changes: readonly FileChange[]): TraceSeeds {
  const hasData = changes.some(({ role, code, manifest }) => role === 'data' && !code && !manifest);
  const gaps = changes.length > 0 ? graph.all('unseen') : [];
  const natives = hasData ? graph.all('native') : [];
  return new Map([
    ...gaps.map(([node, [, , reason]]): [number, string] => [node, reason]),
    ...natives.map(([node, [, , name]]): [number, string] => [node, `${name} can open files unseen`]),
  ]);
}

/** A file that came or went, and those of the changed folders that came or went with it. */
function withItsFolders(path: string, changedFolders: ReadonlySet<string>): string[] {
  return [path, ...upFrom(path).filter((folder) => changedFolders.has(folder))];
}

/** An import that failed, or that is computed where failures are not seen, may now find something. */
function byNewModules(
  graph: TraceGraph,
  { changes, folders }: Comparison,
  suite: Suite,
  names: Names,
): [number, string][] {
  const added = changes.filter(
    ({ status, role }) => status === 'added' && role !== 'generated' && role !== 'prose',
  );
  const byWord = new Map<string, string>();
  for (const { path } of added) {
    for (const entry of withItsFolders(path, folders)) byWord.set(entry.replace(/^.*\/|\.[^/]*$/g, ''), path);
    if (path.endsWith('/__init__.py')) byWord.set(baseName(parentOf(path)), path);
  }
  const found = graph.all('missing').flatMap(([node, [, , name]]): [number, string][] => {
    const path = byWord.get(name.slice(name.lastIndexOf('.') + 1));
    return path ? [[node, `looked for the module ${name}, and ${path} was added`]] : [];
  });
  const [source] = suite.language === 'js' ? added.filter(({ path }) => !names.isTest(path)) : [];
  const importers = source ? nodesMentioning(graph, names.index(), REACHES.newModules) : [];
  return [
    ...found,
    ...importers.map((node): [number, string] => [
      node,
      `imports by a computed name, and ${source?.path} was added`,
    ]),
  ];
}

function byPackages(graph: TraceGraph, changes: readonly FileChange[], suite: Suite): [number, string][] {
  const used = [...graph.all('package'), ...graph.all('missing')];
  const usersOf = ({ importNames, role }: PackageEffect): number[] => {
    const named = used.filter(([, [, , name]]) => importNames?.some((known) => overlap(name, known)));
    const isKnown = importNames && (named.length > 0 || role !== 'top-level');
    return (isKnown ? named : graph.all('package')).map(([node]) => node);
  };
  return packagesChanged(suite, changes)
    .filter(([, { role }]) => role !== 'types')
    .flatMap(([path, effect]) => {
      const reason = `may use ${effect.name}, and ${path} ${effect.reason}`;
      return usersOf(effect).map((node): [number, string] => [node, reason]);
    });
}
