// The patterns of the rules that widen a selection. Where one can be read in two ways, both hold.
import picomatch from 'picomatch';
import type { Config } from '../model/config.ts';
import { globMatcher, type Matcher } from '../model/globs.ts';
import { importPathsOf, type Suite, testsOf } from '../model/suite.ts';

export type TestMatcher = (file: string, suite: Suite) => boolean;

/** `test/cli/TestAdd`: a Go test after the folder of its package. */
const GO_TEST = /(^|\/)(?:Test|Example|Fuzz)[\w*?]*$/;

/** A folder stands for all in it, also where a wildcard leads to the folder. */
export function wideMatcher(patterns: readonly string[]): Matcher {
  const folders = patterns.filter((pattern) => !pattern.startsWith('!') && /[*?]/.test(pattern));
  return globMatcher([...patterns, ...folders.map((folder) => folder.replace(/\/?$/, '/**'))]);
}

/** A pattern for test IDs selects their whole files. */
export function testMatcher(patterns: readonly string[]): TestMatcher {
  const fitsFile = wideMatcher(patterns.flatMap(filesOfPattern));
  const owners = patterns.flatMap((pattern) => /^([^!].*?)::/.exec(pattern)?.[1] ?? []);
  const fitsPackage = picomatch(owners);
  return (file, suite) => fitsFile(file) || importPathsOf(file, suite).some((path) => fitsPackage(path));
}

/** A mistyped pattern would else protect nothing, and nobody would know. */
export function describeIdleRules({ alwaysRun, depends }: Config, suites: readonly Suite[]): string[] {
  if (suites.some(({ doubt, unlistedTests }) => doubt ?? unlistedTests)) return [];
  const isIdle = (pattern: string): boolean => {
    const fits = testMatcher([pattern]);
    return !suites.some((suite) => testsOf(suite).some((file) => fits(file, suite)));
  };
  const patterns = { always_run: alwaysRun, '[[depends]] tests': depends.flatMap(({ tests }) => tests) };
  return Object.entries(patterns).flatMap(([key, own]) =>
    own
      .filter((pattern) => !pattern.startsWith('!') && isIdle(pattern))
      .map((pattern) => `"${pattern}" in ${key} fits no test file, so it selects nothing.`),
  );
}

/** JUnit reports spell a file as a Python module or a Java class: `tests.test_a::*`, `com.acme.CartTest::*`. */
function filesOfPattern(pattern: string): string[] {
  const [owner = '', name] = pattern.split('::', 2);
  // Leaving out one test must not leave out its file.
  if (owner.startsWith('!')) return name === undefined ? [pattern] : [];
  if (name === undefined) return [pattern, pattern.replace(GO_TEST, '$1*_test.go')];
  if (/^\*+$/.test(owner)) return ['**'];
  const module = owner.replace(/\.[A-Z]\w*$/, '').replaceAll('.', '/');
  const javaClass = owner.replace(/\$.*/, '').replaceAll('.', '/');
  return [owner, `**/${module}.py`, `**/${javaClass}.{java,kt,groovy,scala}`];
}
