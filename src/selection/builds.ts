// A change can break what no test runs, by keeping it from compiling.
import type { Graph } from '../graph/graph.ts';
import type { Suite } from '../model/suite.ts';
import type { Surroundings } from './affected.ts';
import { selectByCode } from './by-code.ts';
import { selectByPackages, selectByProject } from './by-settings.ts';
import { Findings } from './findings.ts';

export function sourcesToBuild(graph: Graph, suite: Suite, { changes, projects }: Surroundings): string[] {
  const findings = new Findings(graph);
  selectByCode(findings, changes);
  selectByPackages(findings, suite, changes);
  selectByProject(findings, suite, changes, projects);
  return suite.build?.sources.filter((path) => findings.isAffected(graph.loads.get(path))) ?? [];
}
