// Tests that import what changed.
import type { Graph } from '../graph/graph.ts';
import { LANGUAGES } from '../languages/index.ts';
import { altersBehaviour, type CodeChange, type FileChange, verbOf } from '../model/change.ts';
import type { Findings, Seeds } from './findings.ts';

export function selectByCode(findings: Findings, changes: readonly FileChange[]): void {
  const { graph } = findings;
  const seeds: Seeds = new Map();
  for (const change of changes) {
    const { path, code, status } = change;
    const presence = (status !== 'edited' || code?.condition) && graph.find(path, 'presence');
    if (presence) seeds.set(presence, `imports ${path}, which ${verbOf(change)}`);
    const content = altersBehaviour(change) && graph.find(path, 'content');
    if (content) seeds.set(content, `imports what is built from ${path}, which ${verbOf(change)}`);
    const bytes = graph.find(path, 'bytes');
    if (bytes) seeds.set(bytes, `is built with ${path}, which ${verbOf(change)}`);
    const load = graph.loads.get(path);
    if (!load || (graph.setupFiles.has(path) && change.manifest?.effects.length === 0)) continue;
    for (const name of code?.names ?? []) {
      const definition = graph.find(path, 'definition', name);
      if (definition) seeds.set(definition, `uses ${name} in ${path}, which changed`);
    }
    if (!code || affectsImporters(graph, path, code))
      seeds.set(load, `loads ${path}, which ${code?.problem ?? verbOf(change)}`);
  }
  findings.select('import', seeds);
}

function affectsImporters(graph: Graph, path: string, { load, names, types, language }: CodeChange): boolean {
  if (load || (graph.checksTypes && types)) return true;
  // No code mentions it, so if anything uses it, it is a framework that looks for the name.
  const isUnmentioned = (name: string): boolean => !graph.find(path, 'definition', name);
  return LANGUAGES[language].findsNamesByConvention && names.some(isUnmentioned);
}
