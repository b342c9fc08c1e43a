// Tests that may find a changed file without naming it. Documents, manifests and imported sources are seldom
// read as files, so the ability to read is not enough: the code must also be able to get to the place.
import type { Node } from '../graph/graph.ts';
import type { FileChange } from '../model/change.ts';
import { addTo, getOrCreate } from '../model/collections.ts';
import { ancestorsOf, isInside, parentOf, resolveFrom } from '../model/paths.ts';
import { type Findings, labelOf, type Seeds } from './findings.ts';
import { PathIndex } from './literals.ts';

export function selectByFinding(findings: Findings, changes: readonly FileChange[], suiteDir: string): void {
  const placesOf = findPlaces(findings);
  const seeds: Seeds = new Map();

  const readers = withCallers(findings.able('read', 'list', 'spawn'));
  const ownReaders = withCallers(findings.able('read', 'list').filter(({ part }) => part === 'definition'));
  const listers = withCallers(findings.able('list'));
  const walkers = withCallers(findings.able('list', 'spawn'));
  const readingFiles = new Set([...readers].map(({ file }) => file));
  const index = new PathIndex(changes.map(({ path }) => path));
  const pointed = new Map<string, readonly string[]>();
  for (const node of findings.graph.nodes) {
    const isNearReader =
      findings.isTestSide(node) || node.part === 'load' ? readingFiles.has(node.file) : ownReaders.has(node);
    if (!node.paths || !isNearReader) continue;
    const places = placesOf(node);
    for (const literal of node.paths) {
      // A word that is joined into no path may still be handed to a test's helper that walks it.
      if (!/[./*]/.test(literal) && !(walkers.has(node) && findings.isTestSide(node))) continue;
      // A relative path starts at the working directory.
      const start = readers.has(node) && findings.isTestSide(node) ? folderOf(literal, suiteDir) : undefined;
      const folders = start === undefined ? places : [...places, start];
      const fitting = folders.length > 0 ? getOrCreate(pointed, literal, () => index.pointedAt(literal)) : [];
      const path = fitting.find((candidate) => folders.some((folder) => isInside(candidate, folder)));
      if (path)
        seeds.set(node, `reaches ${labelOf(node)}, whose "${literal}" may lead to the changed file ${path}`);
    }
  }

  const changedIn = new Map<string, string>();
  for (const { path, role } of changes) {
    if (role !== 'generated') for (const folder of ancestorsOf(path)) changedIn.set(folder, path);
  }
  for (const node of listers) {
    const [path] = findings.isTestSide(node)
      ? placesOf(node).flatMap((folder) => changedIn.get(folder) ?? [])
      : [];
    if (path)
      seeds.set(node, `reaches ${labelOf(node)}, which lists folders and may find the changed file ${path}`);
  }
  findings.select('doubt', seeds);
}

/** The folders that a node's file can build paths in: from its own place, or from one that a helper hands it. */
function findPlaces(findings: Findings): (node: Node) => string[] {
  const climbers = new Set(findings.able('climb').map(({ file }) => file));
  const anchors = new Map<string, Node[]>();
  for (const node of findings.able('locate'))
    addTo(anchors, climbers.has(node.file) ? '' : parentOf(node.file), node);
  // The code under test looks at the working directory to serve its caller, and not to find its own repository.
  for (const node of findings.able('roam')) if (findings.isTestSide(node)) addTo(anchors, '', node);

  const places = new Map<string, Set<string>>();
  // A fixture hands its path to tests that do not import it.
  const shared = new Set<string>();
  for (const [folder, nodes] of anchors) {
    for (const { file } of withCallers(nodes)) getOrCreate(places, file, () => new Set()).add(folder);
    if (nodes.some(({ file, part }) => part === 'definition' && findings.graph.setupFiles.has(file)))
      shared.add(folder);
  }
  return (node) => {
    const own = [...(places.get(node.file) ?? [])];
    if (!findings.isTestSide(node)) return own;
    const all = [...own, ...(findings.graph.tests.has(node.file) ? shared : [])];
    return all.length > 0 && climbers.has(node.file) ? [''] : all;
  };
}

/** The nodes, and the code that uses them directly: by name, or for a load, by being or importing its file. */
function withCallers(nodes: readonly Node[]): Set<Node> {
  const found = new Set(nodes);
  const passing = new Set(nodes);
  for (const node of passing) {
    for (const dependent of node.dependents) {
      if (dependent.part === 'use') passing.add(dependent);
      else if (dependent.part === 'definition' || dependent.part === 'load') found.add(dependent);
    }
  }
  return found;
}

/** The folder that a relative path or pattern stays inside. */
function folderOf(literal: string, from: string): string | undefined {
  const fixed = literal.replace(/[^/]*[*?{].*/, '');
  return literal.startsWith('/') ? undefined : resolveFrom(from, fixed);
}
