// What tests depend on that no probe can log.
import type { Anatomy } from '../languages/anatomy.ts';
import { LANGUAGES, languageOf } from '../languages/index.ts';
import type { Suite } from '../model/suite.ts';
import type { Input } from '../model/trace.ts';
import type { Resolve } from '../selection/traces/mention-index.ts';
import type { GraphBuilder } from './graph-builder.ts';

export interface UnloggedContext {
  suite: Suite;
  anatomyOf(path: string): Anatomy | undefined;
  resolve: Resolve;
  /** The file is built again before each run, from sources that no test loads. */
  isRebuilt(path: string): boolean;
}

export function linkUnlogged(graph: GraphBuilder, context: UnloggedContext): void {
  for (const path of graph.pathsOf('load'))
    graph.link(
      graph.node('load', path, ''),
      inputsOfLoad(path, context).map((input) => graph.node(...input)),
    );
  for (const path of graph.pathsOf('read').filter(context.isRebuilt))
    graph.link(graph.node('read', path, ''), [graph.node(...rebuilt(path))]);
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
