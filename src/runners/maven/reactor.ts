// Reads a build's POMs from the checkout alone. Where a profile may or may not be active, both count.
import type { Checkout } from '../../checkout/checkout.ts';
import {
  type Element,
  elementsAt,
  findAll,
  parsePom,
  textAt,
  withProfiles,
} from '../../languages/java/pom.ts';
import { getOrCreate, groupBy, unique } from '../../model/collections.ts';
import { messageOf } from '../../model/errors.ts';
import { childOf, parentOf, relativeTo, resolveFrom } from '../../model/paths.ts';
import type { JvmModule } from '../java/details.ts';
import { type Surefire, surefireOf } from './surefire.ts';

export interface MavenModule extends JvmModule {
  artifactId: string;
  surefire: Surefire;
}

export class Poms {
  /** Every path that was read, or tried. */
  readonly paths = new Set<string>();
  readonly #checkout: Checkout;
  readonly #parsed = new Map<string, Element>();

  constructor(checkout: Checkout) {
    this.#checkout = checkout;
  }

  /** Throws where it cannot be understood. */
  read(path: string): Element {
    return getOrCreate(this.#parsed, path, () => {
      this.paths.add(path);
      try {
        const text = this.#checkout.read(path);
        if (text === undefined) throw new Error('it is not there');
        return parsePom(text);
      } catch (error) {
        throw new Error(`${path} cannot be understood: ${messageOf(error)}`);
      }
    });
  }

  /** The POM and all that it aggregates, each with whether only a profile does. */
  aggregatedBy(root: string): Map<string, boolean> {
    const found = new Map([[root, false]]);
    for (const [path, isOptional] of found) {
      for (const [at, part] of withProfiles(this.read(path)).entries()) {
        for (const { text } of [
          ...elementsAt(part, 'modules/module'),
          ...elementsAt(part, 'subprojects/subproject'),
        ]) {
          const child = this.#pomAt(path, text);
          if (child === undefined && at === 0)
            throw new Error(`${path} has the module ${text}, which is not in the repository`);
          if (child !== undefined && found.get(child) !== false) found.set(child, isOptional || at > 0);
        }
      }
    }
    return found;
  }

  reactorOf(root: string): MavenModule[] {
    const paths = this.aggregatedBy(root);
    const idOf = (path: string): string => textAt(this.read(path), 'artifactId') ?? '';
    const parents = new Map([...paths.keys()].map((path) => [idOf(path), path]));
    const members = [...paths].map(([path, isOptional]) => {
      const lineage = this.#lineageOf(path, parents);
      const poms = lineage.map((one) => this.read(one));
      return { path, isOptional, lineage, poms, expand: expanderFor(poms) };
    });
    // Groups are not compared, so modules that share an artifact's name all count.
    const byId = groupBy(members, ({ path, expand }) => expand(idOf(path)));
    const pomsOf = (id: string): string[] => byId.get(id)?.map(({ path }) => path) ?? [];
    return members.map(({ path, isOptional, lineage, poms, expand }) => ({
      ...describe(path, poms, expand, pomsOf),
      name: isOptional
        ? undefined
        : relativeTo(parentOf(root), path.endsWith('pom.xml') ? parentOf(path) : path),
      buildFiles: lineage,
      artifactId: expand(idOf(path)),
      surefire: surefireOf(poms, expand),
    }));
  }

  /** The POM, and then each parent that the repository holds. */
  #lineageOf(path: string, byId: ReadonlyMap<string, string>): string[] {
    const lineage = new Set([path]);
    for (const child of lineage) {
      const [parent] = elementsAt(this.read(child), 'parent');
      const id = textAt(parent, 'artifactId');
      const beside = parent && this.#pomAt(child, textAt(parent, 'relativePath') ?? '..');
      const isBeside =
        beside !== undefined && beside !== child && (!id || textAt(this.read(beside), 'artifactId') === id);
      const found = isBeside ? beside : id && byId.get(id);
      if (found) lineage.add(found);
    }
    return [...lineage];
  }

  #pomAt(from: string, written: string): string | undefined {
    const path = resolveFrom(parentOf(from), written.replaceAll('\\', '/'));
    return path === undefined
      ? undefined
      : [childOf(path, 'pom.xml'), path].find((one) => this.#checkout.files.has(one));
  }
}

/** Fills in properties. One that is not known, or that a profile sets, stays as it is. */
function expanderFor(lineage: readonly Element[]): (text: string) => string {
  const [own] = lineage;
  const values = new Map([
    ...lineage
      .toReversed()
      .flatMap((pom) => elementsAt(pom, 'properties').flatMap(({ children }) => children))
      .map(({ name, text }) => [name, text] as const),
    ...['basedir', 'project.basedir'].map((name) => [name, '.'] as const),
    ['project.artifactId', textAt(own, 'artifactId') ?? ''],
    ['project.parent.artifactId', textAt(own, 'parent/artifactId') ?? ''],
    [
      'project.build.directory',
      lineage.map((pom) => textAt(pom, 'build/directory')).find(Boolean) ?? 'target',
    ],
  ]);
  for (const pom of lineage)
    for (const { name } of elementsAt(pom, 'profiles/profile/properties').flatMap(({ children }) => children))
      values.delete(name);
  const expand = (text: string, depth = 0): string =>
    text.replace(/\$\{([^}]+)\}/g, (whole, name: string) =>
      values.has(name) && depth < 10 ? expand(values.get(name) ?? '', depth + 1) : whole,
    );
  return expand;
}

function describe(
  path: string,
  lineage: readonly Element[],
  expand: (text: string) => string,
  pomsOf: (artifactId: string) => string[],
): JvmModule {
  const dir = parentOf(path);
  const parts = lineage.flatMap(withProfiles);
  const all = (path: string): Element[] => parts.flatMap((part) => elementsAt(part, path));
  const folders = (elements: readonly Element[]): string[] =>
    elements.flatMap(({ text }) =>
      expand(text).includes('${') ? [] : (resolveFrom(dir, expand(text).replaceAll('\\', '/')) ?? []),
    );
  const sourceFolders = (elements: readonly Element[]): string[] => {
    const unknown = elements.find(
      ({ text }) => /\$\{/.test(expand(text)) && !/generated|\.build\./.test(text),
    );
    if (unknown) throw new Error(`${path} has sources in ${unknown.text}, and it is not known where that is`);
    return folders(elements);
  };
  const modules = (ids: readonly Element[]): string[] =>
    unique(ids.flatMap(({ text }) => pomsOf(expand(text))).map(parentOf)).filter((other) => other !== dir);
  const added = (goal: string): Element[] =>
    all('build/plugins/plugin/executions/execution')
      .filter((execution) => elementsAt(execution, 'goals/goal').some(({ text }) => text === goal))
      .flatMap((execution) => [
        ...elementsAt(execution, 'configuration/sources/source'),
        ...elementsAt(execution, 'configuration/resources/resource/directory'),
      ]);
  const imported = all('dependencyManagement/dependencies/dependency').filter(
    (one) => textAt(one, 'scope') === 'import',
  );
  const [outputDir = childOf(dir, 'target')] = folders(
    lineage.flatMap((pom) => elementsAt(pom, 'build/directory')),
  );
  const inBuild = (name: RegExp): Element[] => all('build').flatMap((build) => findAll(build, name));
  const reports = inBuild(/^reportsDirectory$/);
  return {
    dir,
    needs: modules(
      [...all('dependencies/dependency'), ...imported].flatMap((one) => elementsAt(one, 'artifactId')),
    ),
    tools: modules(inBuild(/^artifactId$/)),
    buildFiles: [],
    mainRoots: [
      childOf(dir, 'src/main'),
      ...sourceFolders([...all('build/sourceDirectory'), ...added('add-source')]),
    ],
    testRoots: [
      childOf(dir, 'src/test'),
      ...sourceFolders([...all('build/testSourceDirectory'), ...added('add-test-source')]),
    ],
    resourceRoots: unique([
      ...['main', 'test'].map((side) => childOf(dir, `src/${side}/resources`)),
      ...folders([
        ...all('build/resources/resource/directory'),
        ...all('build/testResources/testResource/directory'),
      ]),
      ...folders([...added('add-resource'), ...added('add-test-resource')]),
    ]),
    outputDir,
    reportsDir: reports.length > 0 ? (folders(reports)[0] ?? outputDir) : `${outputDir}/surefire-reports`,
  };
}
