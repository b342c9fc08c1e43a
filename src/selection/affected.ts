// Applies every kind of evidence to one graph, the most direct first.
import type { Graph } from '../graph/graph.ts';
import { altersBehaviour, changesBehaviour, type FileChange, isSubstantial } from '../model/change.ts';
import type { Cause } from '../model/selection.ts';
import type { Suite } from '../model/suite.ts';
import { isNamedAsTest, isTestSide } from '../model/test-side.ts';
import { selectByCode } from './by-code.ts';
import { selectByDoubt, selectByInspection } from './by-doubt.ts';
import { selectByFinding } from './by-finding.ts';
import { selectByData, selectByName, selectByOwnership } from './by-reading.ts';
import { selectByPackages, selectByProject } from './by-settings.ts';
import { Findings, seedsOf } from './findings.ts';
import type { Projects } from './projects.ts';

/** What holds for the whole repository. */
export interface Surroundings {
  changes: readonly FileChange[];
  projects: Projects;
  isTest(path: string): boolean;
  isLoadedByAnyTest(path: string): boolean;
}

const SNAPSHOT = /\.(?:snap|ambr|snapshot)$/;

/**
 * Beside traces, less of the graph is wanted.
 * - `certain`: no doubt, since a trace shows what computed imports and paths led to.
 * - `support`: the graph holds only what the tests run under, so a file's name ties it to no test.
 */
export type Extent = 'all' | 'certain' | 'support';

export function affectedTests(
  graph: Graph,
  suite: Suite,
  surroundings: Surroundings,
  extent: Extent = 'all',
): Map<string, Cause> {
  const { changes, projects } = surroundings;
  const findings = new Findings(graph);
  const pathsOf = (matches: (change: FileChange) => boolean): string[] =>
    changes.filter(matches).map(({ path }) => path);
  const all = pathsOf(() => true);
  const isTest = ({ path, status }: FileChange): boolean =>
    surroundings.isTest(path) || (status === 'deleted' && isNamedAsTest(path));

  selectByCode(findings, changes);
  selectByPackages(findings, suite, changes);
  selectByName(findings, all);
  const data = pathsOf((change) => !isTest(change) && isData(change, suite, surroundings));
  const owned = selectByOwnership(findings, extent === 'support' ? [] : data);
  selectByProject(findings, suite, changes, projects);
  const ambient = graph.checksTypes && changes.find(({ code }) => code?.isAmbient && code.types);
  if (ambient)
    findings.select(
      'config',
      seedsOf(graph.tests.values(), () => `is type-checked against ${ambient.path}, which changed`),
    );
  if (findings.isComplete || extent === 'certain') return findings.causes;

  const isOwnedSnapshot = (path: string): boolean => owned.has(path) && SNAPSHOT.test(path);
  const readable = [...data.filter((path) => !isOwnedSnapshot(path)), ...findings.affectedFixtures];
  selectByName(findings, findings.affectedFixtures);
  selectByData(findings, readable, suite.dir, projects.all);
  selectByFinding(findings, changes, suite.dir);
  const [any] = pathsOf(isSubstantial);
  const isBehaviour = (change: FileChange): boolean =>
    altersBehaviour(change) && !isOwnedSnapshot(change.path);
  const [behaviour] = [...pathsOf(isBehaviour), ...readable];
  const [outsideTests] = [...pathsOf((change) => isBehaviour(change) && !isTest(change)), ...readable];
  selectByDoubt(findings, { any: behaviour ?? any, behaviour, outsideTests });

  selectByInspection(
    findings,
    'peek',
    pathsOf(({ code }) => code !== undefined && changesBehaviour(code)),
  );
  selectByInspection(
    findings,
    'source',
    pathsOf(({ code }) => code !== undefined),
  );
  return findings.causes;
}

/** Source counts as data for the tests of other languages, and where no test imports it. */
function isData(
  { path, role, code, manifest }: FileChange,
  suite: Suite,
  { isLoadedByAnyTest }: Surroundings,
): boolean {
  if (role === 'generated' || role === 'prose') return false;
  const isSample = isTestSide(path);
  if (manifest) return isSample;
  if (!code) return true;
  if (code.language === suite.language && isLoadedByAnyTest(path)) return false;
  return isSample || changesBehaviour(code);
}
