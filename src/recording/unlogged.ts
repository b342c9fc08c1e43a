// What tests depend on that no probe can log.
import type { Anatomy } from '../languages/anatomy.ts';
import { LANGUAGES, languageOf } from '../languages/index.ts';
import { once } from '../model/collections.ts';
import type { Suite } from '../model/suite.ts';
import type { Input } from '../model/trace.ts';
import { indexMentions } from '../selection/traces/index.ts';
import type { Resolve } from '../selection/traces/mention-index.ts';
import { Spread } from '../selection/traces/spread.ts';
import type { GraphBuilder } from './graph-builder.ts';

export interface UnloggedContext {
  suite: Suite;
  anatomyOf(path: string): Anatomy | undefined;
  resolve: Resolve;
  /** The file is built again before each run, from sources that no test loads. */
  isRebuilt(path: string): boolean;
}

export function linkUnlogged(graph: GraphBuilder, context: UnloggedContext): void {
  const loaded = graph.inputs.flatMap(([kind, path]) => (kind === 'load' ? path : []));
  for (const path of loaded)
    graph.link(
      graph.node('load', path, ''),
      inputsOfLoad(path, context).map((input) => graph.node(...input)),
    );
  linkKeepers(graph, loaded, context);
  for (const [kind, path] of [...graph.inputs]) {
    if (kind === 'read' && context.isRebuilt(path))
      graph.link(graph.node(kind, path, ''), [graph.node(...rebuilt(path))]);
  }
  for (const { tests, setupFiles } of context.suite.groups) {
    const setup = [
      graph.node('startup', '', ''),
      ...setupFiles.flatMap((path) => graph.find('load', path, '') ?? []),
    ];
    for (const node of tests.flatMap((test) => graph.find('file', test, '') ?? [])) graph.link(node, setup);
  }
}

function inputsOfLoad(path: string, { suite, anatomyOf, isRebuilt }: UnloggedContext): Input[] {
  const { variables = [], compiledWith } = anatomyOf(path) ?? {};
  const assetCan = languageOf(path) ? [] : (LANGUAGES[suite.language].abilitiesOfAsset?.(path) ?? []);
  const inputs = variables.map((name): Input => ['variable', '', name]);
  if (compiledWith === 'data' || assetCan.includes('read'))
    inputs.push(['native', '', `the compiler of ${path}`]);
  if (compiledWith === 'source' || assetCan.includes('import'))
    inputs.push(['unseen', '', `what ${path} is made from is not known`]);
  if (isRebuilt(path)) inputs.push(rebuilt(path));
  return inputs;
}

function rebuilt(path: string): Input {
  return ['unseen', '', `${path} is built by the test script`];
}

/** Code that can get a saved result depends on all the work that went into it, in whichever test that ran. */
function linkKeepers(
  graph: GraphBuilder,
  loaded: readonly string[],
  { anatomyOf, resolve }: UnloggedContext,
): void {
  const index = once(() => indexMentions(loaded, anatomyOf, resolve));
  for (const [node, [kind, path, id]] of [...graph.inputs.entries()]) {
    const names =
      kind === 'kept' ? anatomyOf(path)?.routines.find((routine) => routine.id === id)?.keeps?.names : [];
    if (!names?.length) continue;
    const spread = new Spread({ index: index(), natureOf: () => 'own', isTest: () => false });
    spread.addMentions(path, names, id);
    for (const [input] of spread.hits) {
      const user = graph.find(...input);
      if (user !== undefined) graph.link(user, [node]);
    }
  }
}
