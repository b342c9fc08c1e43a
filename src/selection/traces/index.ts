import { type Comparison, testsEdited } from '../../change/comparison.ts';
import type { Graph } from '../../graph/graph.ts';
import type { Anatomy } from '../../languages/anatomy.ts';
import { once } from '../../model/collections.ts';
import { parentOf } from '../../model/paths.ts';
import { type Suite, testsOf } from '../../model/suite.ts';
import { isNamedAsTest } from '../../model/test-side.ts';
import type { Surroundings } from '../affected.ts';
import { type JudgedTest, judgeFile, type Trial } from './judge.ts';
import { indexMentions, type Resolve } from './mention-index.ts';
import { createUnseen } from './unseen.ts';
import { type AgedRecording, Witness } from './witness.ts';

/** All that is known of one suite's earlier runs in this environment. */
export interface Traces {
  /** Newest first. */
  recordings: readonly AgedRecording[];
  /** Why a file that none of them knows has no trace. */
  absence: string;
  /** The change under test. */
  change: Comparison;
  /** A test that has already passed with the same inputs is not run again. */
  reuses: boolean;
  anatomyOf(path: string): Anatomy | undefined;
  resolve: Resolve;
  supportGraphs(isTraced: (path: string) => boolean): Graph[];
}

export type Judge = (
  trial: Omit<Trial, 'witnesses' | 'reuses' | 'editedTests' | 'defines'>,
) => JudgedTest[] | undefined;

export function createJudge(
  suite: Suite,
  traces: Traces,
  graphs: () => readonly Graph[],
  surroundings: Surroundings,
): Judge {
  const { recordings, change, reuses, anatomyOf, resolve } = traces;
  const isTest = holdsTests(suite);
  const setupFiles = new Set(suite.groups.flatMap((group) => group.setupFiles));
  const isSetup = (path: string): boolean => setupFiles.has(path) && !path.endsWith('__init__.py');
  const loaded = once(
    () => new Set(witnesses.flatMap(({ graph }) => graph.all('load').map(([, [, path]]) => path))),
  );
  const loadedFolders = once(() => new Set([...loaded()].map(parentOf)));
  const index = once(() => indexMentions(loaded(), anatomyOf, resolve));
  const uses = (path: string, ...kinds: ('load' | 'read' | 'probe')[]): boolean =>
    witnesses.some(({ graph }) => kinds.some((kind) => graph.find(kind, path) !== undefined));
  const unseen = createUnseen({
    suite,
    surroundings,
    graphs,
    supportGraphs: () => traces.supportGraphs((path) => uses(path, 'load')),
    isSeen: (path) => (anatomyOf(path) ? uses(path, 'load') : uses(path, 'load', 'read', 'probe')),
    isFolderSeen: (folder) => loadedFolders().has(folder),
    isAskedFor: (path) => index().askersOf(path).length > 0,
    anatomyOf,
  });
  const traced = {
    suite,
    projects: surroundings.projects,
    names: { index, isTest, isSetup, isCompiled: suite.build !== undefined },
  };
  const witnesses: Witness[] = recordings.map((aged) => new Witness(aged, change, traced, unseen));
  return (trial) => {
    const fileCause = once(() => trial.fileCause() ?? unseen(change).get(trial.file));
    const defines = (test: string): boolean =>
      anatomyOf(trial.file)?.steps.some((step) => step.test === test) === true;
    return judgeFile({
      ...trial,
      witnesses,
      reuses,
      fileCause,
      editedTests: testsEdited(change, trial.file),
      defines,
    });
  };
}

/** With doctests, every module is listed as a test file, but pytest looks for tests only in some. */
export function holdsTests(suite: Suite): (path: string) => boolean {
  const tests = new Set(testsOf(suite));
  const hasDoctests = suite.groups.some(({ imports }) => imports.doctests);
  return (path) => tests.has(path) && (!hasDoctests || isNamedAsTest(path));
}
