import type { Graph } from '../graph/graph.ts';
import { changesBehaviour, type FileChange, verbOf } from '../model/change.ts';
import type { Cause, Selection, SuiteSelection } from '../model/selection.ts';
import { type Suite, testsOf } from '../model/suite.ts';
import { counted, grouped } from '../model/wording.ts';
import { affectedTests, type Surroundings } from './affected.ts';
import { createRuleCheck, type Rules } from './by-rules.ts';

export interface SelectionInput {
  changes: readonly FileChange[];
  suites: readonly { suite: Suite; graphs: readonly Graph[] }[];
  projects: ReadonlySet<string>;
  rules: Rules;
  /** False for a test that git ignores, whose edits no diff shows. */
  isTracked(path: string): boolean;
}

export function selectTests({ changes, suites, projects, rules, isTracked }: SelectionInput): Selection {
  const graphs = suites.flatMap(({ graphs }) => graphs);
  const tests = new Set(suites.flatMap(({ suite }) => testsOf(suite)));
  const surroundings: Surroundings = {
    changes,
    projects,
    isTest: (path) => tests.has(path),
    isLoadedByAnyTest: (path) => graphs.some(({ loadedByTests }) => loadedByTests.has(path)),
  };
  const changesByPath = new Map(changes.map((change) => [change.path, change]));
  const checkRules = createRuleCheck(rules, changes);

  const ownCause = (test: string): Cause | undefined => {
    const change = changesByPath.get(test);
    if (change && (!change.code || changesBehaviour(change.code)))
      return { evidence: 'changed', reason: verbOf(change), chain: [test] };
    const failure = rules.openFailures.get(test);
    if (failure)
      return {
        evidence: 'history',
        reason: `failed when it last ran on this branch (${failure})`,
        chain: [],
      };
    return isTracked(test)
      ? undefined
      : { evidence: 'doubt', reason: 'is ignored by git, so a change to it would not show', chain: [] };
  };

  const selections = suites.map(({ suite, graphs }): SuiteSelection => {
    const doubt = suite.doubt ?? (suite.groups.length === 0 ? suite.unavailable : undefined);
    if (doubt !== undefined) return wholeSuite(suite, { evidence: 'doubt', reason: doubt, chain: [] });
    const affected = graphs.map((graph) => affectedTests(graph, suite, surroundings));
    const selection: SuiteSelection = { suite, selected: new Map(), skipped: [] };
    for (const test of testsOf(suite)) {
      const cause =
        ownCause(test) ?? affected.find((causes) => causes.has(test))?.get(test) ?? checkRules(test, suite);
      if (cause) selection.selected.set(test, cause);
      else selection.skipped.push(test);
    }
    return selection;
  });

  const [doubt] = selections.map(({ whole }) => whole);
  if (doubt !== undefined && selections.every(({ whole }) => whole !== undefined))
    return { mode: 'full', reason: doubt, suites: selections };
  const selected = new Set(selections.flatMap(({ selected }) => [...selected.keys()]));
  const reach = changes.length === 1 ? 'selects' : 'select';
  const reason = `${counted(changes.length, 'changed file')} ${reach} ${grouped(selected.size)} of ${counted(tests.size, 'test file')}`;
  return { mode: 'selective', reason, suites: selections };
}

export function selectEverything(suites: readonly Suite[], reason: string): Selection {
  return {
    mode: 'full',
    reason,
    suites: suites.map((suite) => wholeSuite(suite, { evidence: 'all', reason, chain: [] })),
  };
}

function wholeSuite(suite: Suite, { evidence, reason }: Cause): SuiteSelection {
  const cause = { evidence, reason: `runs with its whole suite, because ${reason}`, chain: [] };
  return {
    suite,
    selected: new Map(testsOf(suite).map((test) => [test, cause])),
    skipped: [],
    whole: reason,
  };
}
