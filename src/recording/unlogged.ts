// What tests depend on that no probe can log.
import type { Anatomy } from '../languages/anatomy.ts';
import { LANGUAGES, languageOf } from '../languages/index.ts';
import { unique } from '../model/collections.ts';
import type { Suite } from '../model/suite.ts';
import type { Input } from '../model/trace.ts';
import type { MentionIndex, Resolve } from '../selection/traces/mention-index.ts';
import { readBytes } from '../system/files.ts';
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

/** A file that a test loaded, and that none of its other files imports, was got by a framework or a runner. */
export function linkUnimported(
  graph: GraphBuilder,
  loadedBy: ReadonlyMap<number, Set<string>>,
  index: () => MentionIndex,
): void {
  for (const [user, paths] of loadedBy) {
    const unimported = [...paths].filter(
      (path) =>
        !index()
          .importersOf(path)
          .some(([from]) => paths.has(from)),
    );
    graph.link(
      user,
      unimported.map((path) => graph.node('module', path, '')),
    );
  }
}

/** Node's `process.env` cannot be watched without changing how it behaves. */
export function linkVariablesOfPackages(
  graph: GraphBuilder,
  packageOfFile: ReadonlyMap<string, string>,
): void {
  for (const [file, name] of packageOfFile) {
    const spelled =
      readBytes(file)
        ?.toString('latin1')
        .matchAll(/\benv(?:\??\.|\[['"])([A-Z][A-Z\d_]*)\b/g) ?? [];
    const variables = unique([...spelled].map(([, variable = '']) => variable));
    graph.link(
      graph.node('package', '', name),
      variables.map((variable) => graph.node('variable', '', variable)),
    );
  }
}

function inputsOfLoad(path: string, { suite, anatomyOf, resolve, isRebuilt }: UnloggedContext): Input[] {
  const { variables = [], specifiers = [], compiledWith } = anatomyOf(path) ?? {};
  const assetCan = languageOf(path) ? [] : (LANGUAGES[suite.language].abilitiesOfAsset?.(path) ?? []);
  const inputs = variables.map((name): Input => ['variable', '', name]);
  // Node's own loader reads these, and leaves no script.
  for (const specifier of specifiers.filter((one) => one.endsWith('.json')))
    for (const file of resolve(path, specifier) ?? []) inputs.push(['read', file, '']);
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
