// Tests that reach code which can run or inspect more than its imports show.
import { type Node, reachOf } from '../graph/graph.ts';
import type { Ability } from '../languages/outline.ts';
import { type Findings, labelOf, seedsOf } from './findings.ts';

/** An example of each kind of changed file; undefined where the change has none. */
export interface Examples {
  /** Any, but for generated files and edits to comments and layout. */
  any?: string;
  /** One that alters what a program does. */
  behaviour?: string;
  /** The same, but no test file: the code under test does not run tests. */
  outsideTests?: string;
}

export function selectByDoubt(findings: Findings, { any, behaviour, outsideTests }: Examples): void {
  if (any === undefined) return;
  const unread = findings.graph.nodes.filter(({ doubt }) => doubt !== undefined);
  findings.select(
    'doubt',
    seedsOf(unread, (node) =>
      node.part === 'test' ? `${node.doubt}` : `reaches ${labelOf(node)}, which ${node.doubt}`,
    ),
  );

  const select = (ability: Ability, does: string, fromTests: string | undefined): void => {
    const exampleFor = (node: Node): string | undefined =>
      findings.isTestSide(node) ? fromTests : outsideTests;
    const nodes = findings.able(ability).filter((node) => exampleFor(node) !== undefined);
    findings.select(
      'doubt',
      seedsOf(
        nodes,
        (node) => `reaches ${labelOf(node)}, which ${does} the changed file ${exampleFor(node)}`,
      ),
    );
  };
  select('import', 'imports by a computed name and so may load', behaviour);
  select('spawn', 'starts a process that may use', any);
}

/** Code that looks into loaded modules depends on all of each one that its test loads. */
export function selectByInspection(
  findings: Findings,
  ability: 'peek' | 'source',
  paths: readonly string[],
): void {
  const inspectors = findings.able(ability);
  const loads = paths.flatMap((path) => findings.graph.loads.get(path) ?? []);
  if (inspectors.length === 0 || loads.length === 0) return;
  const loaders = reachOf(loads);
  const does = ability === 'peek' ? 'looks up names in' : 'reads the source of';
  const reason = (node: Node): string =>
    `reaches ${labelOf(node)}, which ${does} loaded modules, and one of those changed`;
  findings.selectWhere('doubt', seedsOf(inspectors, reason), (test) => loaders.has(test));
}
