// What a change can do to a test without touching its trace. The import graph answers for that.
import type { Comparison } from '../../change/comparison.ts';
import type { Graph } from '../../graph/graph.ts';
import type { Anatomy } from '../../languages/anatomy.ts';
import { type FileChange, isSubstantial } from '../../model/change.ts';
import { getOrCreate, once } from '../../model/collections.ts';
import { parentOf } from '../../model/paths.ts';
import type { Cause } from '../../model/selection.ts';
import type { Suite } from '../../model/suite.ts';
import { isNamedAsTest } from '../../model/test-side.ts';
import { affectedTests, type Surroundings } from '../affected.ts';
import type { Unseen } from './witness.ts';

export interface UnseenContext {
  suite: Suite;
  surroundings: Surroundings;
  graphs(): readonly Graph[];
  /** Graphs in which the tests depend only on their config, and on the set-up files that no trace sees. */
  supportGraphs(): readonly Graph[];
  /** Some trace has loaded, read or looked for the file. */
  isSeen(path: string): boolean;
  /** Some trace has loaded a file in the folder. */
  isFolderSeen(folder: string): boolean;
  /** Traced code asks for the module in a way that survives its absence. */
  isAskedFor(path: string): boolean;
  anatomyOf(path: string): Anatomy | undefined;
}

/** Loaders, runners and the TLS library read these in ways that a probe may miss. */
const READ_UNSEEN = /\.(?:snap|ambr|snapshot|pem|crt|key|wasm|node)$/;

export function createUnseen(context: UnseenContext): Unseen {
  const { suite, surroundings, isSeen } = context;
  const [graphs, supportGraphs] = [once(context.graphs), once(context.supportGraphs)];
  const checksTypes = suite.groups.some(({ imports }) => imports.checksTypes);

  const isBeyondTraces = (change: FileChange): boolean => {
    const { path, status, role, code, manifest } = change;
    if (manifest || role === 'prose' || !isSubstantial(change)) return false;
    if (!suite.build && surroundings.isTest(path) && isNamedAsTest(path) && status === 'added') return false;
    // A new module may take the place of another, and an old one may have been looked for and never loaded.
    if (code)
      return status !== 'edited' || !isSeen(path) || context.anatomyOf(path)?.compiledWith === 'importers';
    return !isSeen(path) || READ_UNSEEN.test(path) || (suite.language === 'js' && path.endsWith('.json'));
  };

  const find = ({ changes, edits }: Comparison): Map<string, Cause> => {
    const causes = new Map<string, Cause>();
    const add = (found: Map<string, Cause>, untraced: string): void => {
      for (const [test, cause] of found) if (!causes.has(test)) causes.set(test, { ...cause, untraced });
    };
    if (changes.length === 0) return causes;
    for (const graph of supportGraphs()) {
      const found = affectedTests(
        graph,
        suite,
        { ...surroundings, changes, isLoadedByAnyTest: isSeen },
        'support',
      );
      add(found, 'no trace sees how the runner is set up');
    }
    // The edit that imports such a module has been shown to answer for it.
    const proven = new Set([...edits.values()].flatMap(({ modules = [] }) => modules));
    const isIntroduced = ({ path, status }: FileChange): boolean =>
      status === 'added' &&
      proven.has(path) &&
      context.anatomyOf(path)?.isQuiet === true &&
      !context.isAskedFor(path);
    // A compiled file that comes or goes counts by its names, as an edit does.
    const isOnlyNames = ({ path, status }: FileChange): boolean =>
      status !== 'edited' && edits.get(path)?.load === false && context.isFolderSeen(parentOf(path));
    const beyond = changes.filter((one) => isBeyondTraces(one) && !isIntroduced(one) && !isOnlyNames(one));
    const typed = checksTypes ? changes.filter((change) => change.code?.types || isBeyondTraces(change)) : [];
    for (const graph of beyond.length + typed.length > 0 ? graphs() : []) {
      const found = affectedTests(
        graph,
        suite,
        { ...surroundings, changes: graph.checksTypes ? typed : beyond },
        'certain',
      );
      add(found, graph.checksTypes ? 'no trace sees a type error' : 'no trace can vouch for that file');
    }
    return causes;
  };
  const known = new Map<Comparison, Map<string, Cause>>();
  return (comparison) => getOrCreate(known, comparison, find);
}
