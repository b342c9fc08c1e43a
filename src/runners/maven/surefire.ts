// Which classes Surefire runs: https://maven.apache.org/surefire/maven-surefire-plugin/examples/inclusion-exclusion.html
import picomatch from 'picomatch';
import { type Element, elementsAt, findAll, textAt, withProfiles } from '../../languages/java/pom.ts';

export interface Surefire {
  /** Takes `a/b/CartTest`. It errs towards yes. */
  runs(classPath: string): boolean;
  /** `-Dtest` overrides every filter, so classes can be named only where those are all known. */
  isKnown: boolean;
  hasExcludes: boolean;
  /** Its sibling plugin runs other tests, in a later phase. */
  hasFailsafe: boolean;
}

const DEFAULT_INCLUDES = ['**/Test*.java', '**/*Test.java', '**/*Tests.java', '**/*TestCase.java'];
const FILTER = /^(?:includes|excludes|includesFile|excludesFile|test|suiteXmlFiles|dependenciesToScan)$/;

export function surefireOf(lineage: readonly Element[], expand: (text: string) => string): Surefire {
  const parts = lineage.flatMap(withProfiles);
  const plain = lineage
    .flatMap((part) => pluginsIn(part, 'maven-surefire-plugin'))
    .flatMap((plugin) => elementsAt(plugin, 'configuration'))
    .flatMap(({ children }) => children);
  const filters = parts
    .flatMap((part) => pluginsIn(part, 'maven-surefire-plugin'))
    .flatMap((plugin) => findAll(plugin, FILTER));
  // The nearest list replaces those that it inherits.
  const patternsOf = (name: string): string[] | undefined =>
    plain
      .find((one) => one.name === name)
      ?.children.flatMap(({ text }) => expand(text).split(','))
      .map((text) => text.trim())
      .filter(Boolean);
  const [includes, excludes] = [patternsOf('includes'), patternsOf('excludes')];
  const isKnown =
    filters.every(
      (one) =>
        /^(?:in|ex)cludes$/.test(one.name) && plain.includes(one) && Object.keys(one.attributes).length === 0,
    ) &&
    [...(includes ?? []), ...(excludes ?? [])].every((pattern) =>
      /^[\w*?/$]+(?:\.(?:java|class|\*))?$/.test(pattern),
    );
  const hasExcludes = filters.some(({ name }) => name.startsWith('excludes'));
  const hasFailsafe = parts.some((part) => pluginsIn(part, 'maven-failsafe-plugin').length > 0);
  if (!isKnown) return { runs: () => true, isKnown, hasExcludes, hasFailsafe };
  const [isIncluded, isExcluded] = [
    matcherOf(includes?.length ? includes : DEFAULT_INCLUDES),
    matcherOf(excludes ?? []),
  ];
  return {
    runs: (classPath) => isIncluded(classPath) && !isExcluded(classPath),
    isKnown,
    hasExcludes,
    hasFailsafe,
  };
}

function pluginsIn(part: Element, artifactId: string): Element[] {
  return [
    ...elementsAt(part, 'build/plugins/plugin'),
    ...elementsAt(part, 'build/pluginManagement/plugins/plugin'),
  ].filter((plugin) => textAt(plugin, 'artifactId') === artifactId);
}

function matcherOf(patterns: readonly string[]): (classPath: string) => boolean {
  return picomatch(patterns.map((pattern) => `**/${pattern.replace(/^\*\*\/|\.[^/]*$/g, '')}`));
}
