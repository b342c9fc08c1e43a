// The nodes of a recording that changed names can affect.
import type { Edits } from '../../change/edits.ts';
import { isClass } from '../../languages/anatomy.ts';
import { parentOf } from '../../model/paths.ts';
import { routesByInspection } from './by-inspection.ts';
import type { MentionIndex } from './mention-index.ts';
import { type Route, seedsOf } from './routes.ts';
import { Spread, type SpreadContext } from './spread.ts';
import type { TraceGraph } from './trace-graph.ts';

export interface Names {
  index(): MentionIndex;
  isTest(file: string): boolean;
  isSetup(file: string): boolean;
  isCompiled: boolean;
}

export function routesByName(graph: TraceGraph, edits: ReadonlyMap<string, Edits>, names: Names): Route[] {
  if (names.isCompiled) return routesByDeclaration(graph, edits, names);
  const edited = [...edits].filter(
    ([file, { steps, modules }]) => (steps.length > 0 || modules) && graph.find('load', file) !== undefined,
  );
  if (edited.length === 0) return [];
  const editedSteps = new Set(
    edited.flatMap(([file, { steps }]) =>
      steps.flatMap(({ step, how }) =>
        how === 'added' || (step.test && how !== 'gone') ? `${file} ${step.hash}` : [],
      ),
    ),
  );
  const context: SpreadContext = {
    index: names.index(),
    isTest: names.isTest,
    isSetup: names.isSetup,
    listsTests: (file) => names.isTest(file) && listsTests(graph, file),
    isEdited: (file, { hash }) => editedSteps.has(`${file} ${hash}`),
    natureOf: (file, name) =>
      (['own', 'mixed'] as const).find((nature) => graph.find(`${nature} class`, file, name) !== undefined),
  };
  const spread = new Spread(context);
  for (const [file, { steps }] of edited) {
    // A class that is new, and has nothing to do at load, is listed in no recording.
    const newClasses = new Set(
      steps.flatMap(({ step, how }) => (how === 'added' && isClass(step) ? step.binds : [])),
    );
    for (const edit of steps) if (!newClasses.has(edit.step.owner ?? '')) spread.addEdit(file, edit);
  }
  // Names are matched by their spelling, so this keeps out the tests that never load the changed files.
  const loads = edited.map(([file]) => graph.find('load', file) as number);
  const routes: Route[] = [{ seeds: seedsOf(graph, spread.hits), alongWith: [loads], way: 'name' }];

  return [
    ...routes,
    ...routesByInspection(graph, spread.inspected, { context, loads }),
    ...routesByStartUp(graph, edited),
    ...routesByMocks(graph, edited, context.index),
  ];
}

/** Nothing is looked up as a compiled file loads, and a file that is new counts with those beside it. */
function routesByDeclaration(graph: TraceGraph, edits: ReadonlyMap<string, Edits>, names: Names): Route[] {
  const edited = [...edits].filter(([, { steps }]) => steps.length > 0);
  const folders = new Set(edited.map(([file]) => parentOf(file)));
  const loads = graph.all('load').flatMap(([node, [, path]]) => (folders.has(parentOf(path)) ? node : []));
  if (loads.length === 0) return [];
  const spread = new Spread({ index: names.index(), natureOf: () => 'own', isTest: () => false });
  for (const [file, { steps }] of edited) {
    for (const { step, how } of steps)
      if (how !== 'notes') spread.addStep(file, step, `${step.binds[0]} in ${file}`);
  }
  return [{ seeds: seedsOf(graph, spread.hits), alongWith: [loads], way: 'name' }];
}

/** What an import loads shows in a fresh process, and tests of start-up look there. */
function routesByStartUp(graph: TraceGraph, edited: readonly [string, Edits][]): Route[] {
  return edited
    .filter(([, { steps, modules }]) => modules || steps.some(({ step }) => step.source))
    .map(([file]) => {
      const reason = `started a process that loads ${file}, whose imports changed`;
      const loading = graph.reach([graph.find('load', file) as number]);
      const children = graph.all('child').filter(([node]) => loading.has(node));
      return { seeds: new Map(children.map(([node]) => [node, reason])), alongWith: [], way: 'child' };
    });
}

/** A proof about a module says nothing of a mock in its place. */
function routesByMocks(graph: TraceGraph, edited: readonly [string, Edits][], index: MentionIndex): Route[] {
  return edited.flatMap(([file, { modules = [] }]) =>
    modules.map((module): Route => {
      const reason = `may mock ${module}, and the imports of ${file} changed`;
      const mockers = index.askersOf(module).flatMap((site) => graph.find('load', site.file) ?? []);
      const alongWith = [[graph.find('load', file) as number]];
      return { seeds: new Map(mockers.map((node) => [node, reason])), alongWith, way: 'load' };
    }),
  );
}

/** Its tests have traces of their own, and are found by the usual names. */
export function listsTests(graph: TraceGraph, file: string): boolean {
  return graph.files.get(file)?.names.every((name) => /^test|^\w+::/.test(name)) === true;
}
