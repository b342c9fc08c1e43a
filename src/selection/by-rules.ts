// Tests that the config or the history asks for.
import { type FileChange, isSubstantial, verbOf } from '../model/change.ts';
import type { Config, DependsRule } from '../model/config.ts';
import { globMatcher, type Matcher } from '../model/globs.ts';
import type { Cause } from '../model/selection.ts';
import type { Suite } from '../model/suite.ts';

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
  const alwaysRuns = wideMatcher(widening.alwaysRun.flatMap(filesOfPattern));
  const triggered = widening.depends.flatMap(({ tests, on }): [Matcher, FileChange][] => {
    const matches = wideMatcher(on);
    const change = changes.find(({ path }) => matches(path));
    return change ? [[wideMatcher(tests.flatMap(filesOfPattern)), change]] : [];
  });
  const narrowed = narrowing.map(({ tests }) => globMatcher(tests));
  const any = changes.find(isSubstantial);

  return (test, { reachesEverything }) => {
    const [, change] = triggered.find(([matches]) => matches(test)) ?? [];
    if (change) {
      return {
        evidence: 'rule',
        reason: `depends by a [[depends]] rule on ${change.path}, which ${verbOf(change)}`,
        chain: [change.path, test],
      };
    }
    if (alwaysRuns(test)) return { evidence: 'rule', reason: 'is listed in always_run', chain: [] };
    if (!reachesEverything || !any || narrowed.some((matches) => matches(test))) return undefined;
    return {
      evidence: 'doubt',
      reason: `may depend on any file, because ${reachesEverything}`,
      chain: [any.path, test],
    };
  };
}

/** A folder stands for all in it, also where a wildcard leads to the folder. */
function wideMatcher(patterns: readonly string[]): Matcher {
  const folders = patterns.filter((pattern) => !pattern.startsWith('!') && /[*?]/.test(pattern));
  return globMatcher([...patterns, ...folders.map((folder) => folder.replace(/\/?$/, '/**'))]);
}

/** A pattern for test IDs selects their whole files. `tests.test_a::*` is how JUnit reports spell a module. */
function filesOfPattern(pattern: string): string[] {
  const [file = '', name] = pattern.split('::', 2);
  if (name === undefined) return [pattern];
  // Leaving out one test must not leave out its file.
  if (file.startsWith('!')) return [];
  if (/^\*+$/.test(file)) return ['**'];
  const module = file.replace(/\.[A-Z]\w*$/, '').replaceAll('.', '/');
  return [file, `**/${module}.py`];
}
