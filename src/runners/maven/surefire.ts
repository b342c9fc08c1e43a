// Which classes Surefire runs: https://maven.apache.org/surefire/maven-surefire-plugin/examples/inclusion-exclusion.html
import picomatch from 'picomatch';
import { type Element, elementsAt, findAll, textAt, withProfiles } from '../../languages/java/pom.ts';

export interface Surefire {
  /** Undefined where one of them cannot be read. */
  filters?: { name: string; patterns: string[] }[];
  /** A profile or an execution has a filter of its own. */
  isConditional: boolean;
  hasExcludes: boolean;
  /** Its sibling plugin runs other tests, in a later phase. */
  hasFailsafe: boolean;
}

/** Both take `a/b/CartTest`. */
export interface ClassFilter {
  /** It errs towards yes. */
  runs(classPath: string): boolean;
  /** It runs whichever profiles are active. `-Dtest` overrides every filter, so no other class may be named. */
  surelyRuns(classPath: string): boolean;
}

const DEFAULT_INCLUDES = ['**/Test*.java', '**/*Test.java', '**/*Tests.java', '**/*TestCase.java'];
const PLAIN_PATTERN = /^[\w*?/$]+(?:\.(?:java|class|\*))?$/;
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
  const patternsIn = ({ children }: Element): string[] =>
    children.flatMap(({ text }) => expand(text).split(',')).flatMap((text) => text.trim() || []);
  const isReadable = (filter: Element): boolean =>
    /^(?:in|ex)cludes$/.test(filter.name) &&
    Object.keys(filter.attributes).length === 0 &&
    patternsIn(filter).every((pattern) => PLAIN_PATTERN.test(pattern));
  // The nearest list replaces those that it inherits.
  const nearest = ['includes', 'excludes'].map((name) => {
    const filter = plain.find((one) => one.name === name);
    return { name, patterns: filter ? patternsIn(filter) : [] };
  });
  const conditional = filters
    .filter((filter) => !plain.includes(filter))
    .map((filter) => ({ name: filter.name, patterns: patternsIn(filter) }));
  return {
    filters: filters.every(isReadable) ? [...nearest, ...conditional] : undefined,
    isConditional: conditional.length > 0,
    hasExcludes: filters.some(({ name }) => name.startsWith('excludes')),
    hasFailsafe: parts.some((part) => pluginsIn(part, 'maven-failsafe-plugin').length > 0),
  };
}

export function classFilterOf({ filters, isConditional }: Surefire): ClassFilter {
  const checks = filters?.map(({ name, patterns }) => checkOf(name, patterns));
  const surelyRuns = (classPath: string): boolean => checks?.every((passes) => passes(classPath)) === true;
  return { runs: checks && !isConditional ? surelyRuns : () => true, surelyRuns };
}

function checkOf(filter: string, patterns: readonly string[]): (classPath: string) => boolean {
  if (filter === 'includes') return matcherOf(patterns.length > 0 ? patterns : DEFAULT_INCLUDES);
  const isExcluded = matcherOf(patterns);
  return (classPath) => !isExcluded(classPath);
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
