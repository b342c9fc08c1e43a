import type { Graph } from '../graph/graph.ts';
import { altersBehaviour, changesBehaviour, type FileChange, verbOf } from '../model/change.ts';
import { once } from '../model/collections.ts';
import {
  type Cause,
  countSkippedTests,
  type NamedTest,
  type Selection,
  SKIP_REASONS,
  type SuiteSelection,
} from '../model/selection.ts';
import { type Suite, testsOf } from '../model/suite.ts';
import { counted, grouped } from '../model/wording.ts';
import { affectedTests, type Surroundings } from './affected.ts';
import { sourcesToBuild } from './builds.ts';
import {
  applyCoverage,
  type CoverageEvidence,
  judgeCoverage,
  type Measured,
  unwatchedTests,
} from './by-coverage.ts';
import { createRuleCheck, type RuleCheck, type Rules } from './by-rules.ts';
import { testedAmong } from './projects.ts';
import { createJudge, type Traces } from './traces/index.ts';
import { failedBefore, type JudgedTest } from './traces/judge.ts';

export interface SelectionInput {
  changes: readonly FileChange[];
  /** Why the change is no guide, so that only a reused pass can spare a test. */
  everything?: string;
  suites: readonly SuiteInput[];
  projects: ReadonlySet<string>;
  rules: Rules;
  coverage?: CoverageEvidence;
  /** False for a test that git ignores, whose edits no diff shows. */
  isTracked(path: string): boolean;
}

export interface SuiteInput {
  suite: Suite;
  /** Built on the first call. Where traces decide everything, there is none. */
  graphs(): readonly Graph[];
  traces?: Traces;
}

export function selectTests(input: SelectionInput): Selection {
  const { changes, everything, suites, projects, rules } = input;
  const tests = new Set(suites.flatMap(({ suite }) => testsOf(suite)));
  const surroundings: Surroundings = {
    changes,
    projects: { all: projects, tested: once(() => testedAmong(projects, tests)) },
    isTest: (path) => tests.has(path),
    isLoadedByAnyTest: (path) =>
      suites.some(({ graphs }) => graphs().some(({ loadedByTests }) => loadedByTests.has(path))),
  };
  const checkRules = createRuleCheck(rules, changes);
  const changed = changes.flatMap((change) => (altersBehaviour(change) ? change.path : []));
  const measured =
    input.coverage && everything === undefined ? judgeCoverage(input.coverage, changed) : undefined;
  const selections = suites.map((suite) => selectInSuite(suite, input, surroundings, checkRules, measured));

  const sparesNothing = selections.every(({ skipped, parts }) => skipped.size + parts.size === 0);
  if (everything !== undefined && sparesNothing)
    return selectEverything(
      suites.map(({ suite }) => suite),
      everything,
    );
  const [doubt] = selections.map(({ whole }) => whole);
  if (doubt !== undefined && selections.every(({ whole }) => whole !== undefined))
    return { mode: 'full', reason: doubt, suites: selections };
  return { mode: 'selective', reason: summaryOf(input, selections, tests.size), suites: selections };
}

function selectInSuite(
  { suite, graphs, traces }: SuiteInput,
  { changes, everything, rules, isTracked }: SelectionInput,
  surroundings: Surroundings,
  checkRules: RuleCheck,
  measured?: ReadonlyMap<string, readonly Measured[]>,
): SuiteSelection {
  const doubt = suite.doubt ?? (suite.groups.length === 0 ? suite.unavailable : undefined);
  if (doubt !== undefined) return wholeSuite(suite, { evidence: 'doubt', reason: doubt, chain: [] });
  const selection: SuiteSelection = {
    suite,
    selected: new Map(),
    parts: new Map(),
    named: new Map(),
    skipped: new Map(),
    worth: new Map(),
  };
  const always: Cause | undefined =
    everything === undefined
      ? undefined
      : { evidence: 'all', reason: `runs because ${everything}`, chain: [] };
  const changesByPath = new Map(changes.map((change) => [change.path, change]));
  const affected = once(() => graphs().map((graph) => affectedTests(graph, suite, surroundings)));
  const unwatched = once(() => unwatchedTests(graphs()));
  const judge = traces && createJudge(suite, traces, graphs, surroundings);

  const edited = (file: string): Cause | undefined => {
    const change = changesByPath.get(file);
    const isEdited = change && (!change.code || changesBehaviour(change.code));
    return isEdited ? { evidence: 'changed', reason: verbOf(change), chain: [file] } : undefined;
  };
  const reached = (file: string): Cause | undefined =>
    always ??
    affected()
      .find((causes) => causes.has(file))
      ?.get(file);
  const ignored: Cause = {
    evidence: 'doubt',
    reason: 'is ignored by git, so a change to it would not show',
    chain: [],
  };

  for (const file of testsOf(suite)) {
    const failures = rules.openFailures.get(file) ?? [];
    const rule = checkRules(file, suite);
    const byGraph = (): Cause | undefined => edited(file) ?? reached(file);
    const judged =
      !rule &&
      isTracked(file) &&
      judge?.({ file, failures, byGraph, fileCause: () => always, worth: selection.worth });
    if (judged) {
      addJudged(selection, file, judged);
      // In an edited file the new tests matter most, and no trace names them.
      const lastHad = edited(file) ? undefined : judged[0]?.lastHad;
      if (lastHad) selection.named?.set(file, lastHad);
      continue;
    }
    const [failure] = failures.map(failedBefore);
    const cause = edited(file) ?? failure ?? (isTracked(file) ? undefined : ignored) ?? reached(file) ?? rule;
    if (cause) selection.selected.set(file, traces && !rule ? { ...cause, untraced: traces.absence } : cause);
    else selection.skipped.set(file, SKIP_REASONS.graph);
    const tests = measured?.get(file);
    const isByGraph = !rule && !failure && isTracked(file) && (cause?.evidence ?? 'import') === 'import';
    if (tests && isByGraph) applyCoverage(selection, file, tests, !unwatched().has(file));
  }
  if (suite.build)
    selection.builds = always
      ? suite.build.sources
      : graphs().flatMap((graph) => sourcesToBuild(graph, suite, surroundings));
  return selection;
}

function addJudged(
  { selected, parts, named, skipped }: SuiteSelection,
  file: string,
  tests: readonly JudgedTest[],
): void {
  const part = { selected: new Map<string, Cause>(), skipped: new Map<string, string>(), skippedMs: 0 };
  const running: NamedTest[] = [];
  for (const { name, verdict, ms } of tests) {
    if (typeof verdict !== 'string') {
      part.selected.set(name, verdict);
      running.push({ name, cause: verdict, ms });
    } else {
      part.skipped.set(name, verdict);
      part.skippedMs += ms;
    }
  }
  const [first] = part.selected.values();
  if (first) selected.set(file, first);
  if (first && !part.selected.has('')) named?.set(file, running);
  if (first && part.skipped.size > 0) parts.set(file, part);
  const reasons = new Set(part.skipped.values());
  if (!first)
    skipped.set(
      file,
      [SKIP_REASONS.reuse, SKIP_REASONS.trace].find((one) => reasons.has(one)) ?? SKIP_REASONS.graph,
    );
}

function summaryOf(
  { changes, everything }: SelectionInput,
  selections: readonly SuiteSelection[],
  total: number,
): string {
  const selected = new Set(selections.flatMap(({ selected }) => [...selected.keys()]));
  const share = `${grouped(selected.size)} of ${counted(total, 'test file')}`;
  const leftOut = countSkippedTests(selections);
  const less = leftOut > 0 ? `, less ${counted(leftOut, 'test')} in them` : '';
  const isReused = selections.some(({ skipped }) => [...skipped.values()].includes(SKIP_REASONS.reuse));
  if (everything !== undefined)
    return `${everything}. Leaving out what has already passed here selects ${share}${less}`;
  const reach = changes.length === 1 ? 'selects' : 'select';
  return `${counted(changes.length, 'changed file')} ${reach} ${share}${less}${isReused ? '; others have already passed with it' : ''}`;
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
    parts: new Map(),
    skipped: new Map(),
    worth: new Map(),
    whole: reason,
  };
}
