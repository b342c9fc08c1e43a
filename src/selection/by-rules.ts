// Tests that the config or the history asks for.
import { type FileChange, isSubstantial, verbOf } from '../model/change.ts';
import type { Config, DependsRule } from '../model/config.ts';
import { globMatcher } from '../model/globs.ts';
import type { Cause } from '../model/selection.ts';
import type { Suite } from '../model/suite.ts';
import { type TestMatcher, testMatcher, wideMatcher } from './rule-patterns.ts';

export interface Rules {
  /** What widens the selection: the config of the base and of the working tree together. */
  widening: Pick<Config, 'alwaysRun' | 'depends'>;
  /** The base's rules. Only these can narrow, so that a change cannot excuse itself. */
  narrowing: readonly DependsRule[];
  /** By file, the tests whose latest result on this branch is a failure. */
  openFailures: ReadonlyMap<string, readonly string[]>;
}

export type RuleCheck = (test: string, suite: Suite) => Cause | undefined;

export function createRuleCheck({ widening, narrowing }: Rules, changes: readonly FileChange[]): RuleCheck {
  const alwaysRuns = testMatcher(widening.alwaysRun);
  const triggered = widening.depends.flatMap(({ tests, on }): [TestMatcher, FileChange][] => {
    const matches = wideMatcher(on);
    const change = changes.find(({ path }) => matches(path));
    return change ? [[testMatcher(tests), change]] : [];
  });
  const narrowed = narrowing.map(({ tests }) => globMatcher(tests));
  const any = changes.find(isSubstantial);

  return (test, suite) => {
    const { reachesEverything } = suite;
    const [, change] = triggered.find(([matches]) => matches(test, suite)) ?? [];
    if (change) {
      return {
        evidence: 'rule',
        reason: `depends by a [[depends]] rule on ${change.path}, which ${verbOf(change)}`,
        chain: [change.path, test],
      };
    }
    if (alwaysRuns(test, suite)) return { evidence: 'rule', reason: 'is listed in always_run', chain: [] };
    if (!reachesEverything || !any || narrowed.some((matches) => matches(test))) return undefined;
    return {
      evidence: 'doubt',
      reason: `may depend on any file, because ${reachesEverything}`,
      chain: [any.path, test],
    };
  };
}
