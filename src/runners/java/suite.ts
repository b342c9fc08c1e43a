// Makes a suite of a build's modules, whichever tool described them.
import { java } from '../../languages/java/index.ts';
import { qualify, typeNamedBy } from '../../languages/java/names.ts';
import { servicesIn } from '../../languages/java/services.ts';
import { unique } from '../../model/collections.ts';
import { childOf, isInside } from '../../model/paths.ts';
import type { Suite, TestGroup } from '../../model/suite.ts';
import type { Discovery } from '../runner.ts';
import { type JvmDetails, type JvmModule, pathOfClass } from './details.ts';

/** Test frameworks read these by themselves. */
const READ_BY_FRAMEWORKS = ['junit-platform.properties', 'mockito-extensions', 'testng.xml'];

const RESOURCES = /(?:^|\/)src\/[^/]+\/resources[^/]*$/;
const NO_INPUT = /\.(?:html|md)$|\/(?:javadoc|webapp)\//;

interface Contents {
  sources: string[];
  /** What all that runs on its class path depends on, with no mention of it. */
  setup: string[];
  /** What goes into its jar. */
  shipped: string[];
  /** It has the compiler run its code. */
  isProcessor: boolean;
}

/** @param isRun tells by a class's path, as `a/b/CartTest`, whether the module's settings let it run */
export function describeModules(
  discovery: Discovery,
  modules: readonly JvmModule[],
  isRun: (module: JvmModule, classPath: string) => boolean,
): Pick<Suite, 'groups' | 'build'> & { details: JvmDetails } {
  const byDir = new Map(modules.map((module) => [module.dir, module]));
  const direct = new Map(modules.map(({ dir, needs, tools }) => [dir, [...needs, ...tools]]));
  const needsOf = (dirs: readonly string[]): string[] => {
    const found = new Set(dirs);
    for (const dir of found) for (const next of direct.get(dir) ?? []) found.add(next);
    return [...found];
  };
  const contents = readContents(discovery, modules);
  const details: JvmDetails = { modules: [...modules], tests: {} };
  const groups = modules.flatMap((module): TestGroup[] => {
    const candidates = contents
      .get(module.dir)
      ?.sources.filter((path) => module.testRoots.some((root) => isInside(path, root)));
    const tests = (candidates ?? []).filter((path) => {
      const { scope = '', tests = [typeNamedBy(path)] } = discovery.sources.outline(java, path)?.unit ?? {};
      const classes = tests
        .map((name) => qualify(scope, name))
        .filter((name) => isRun(module, pathOfClass(name)));
      if (classes.length > 0) details.tests[path] = { dir: module.dir, classes };
      return classes.length > 0;
    });
    if (tests.length === 0) return [];
    const around = needsOf([module.dir]);
    const tools = around.flatMap((dir) => [
      ...(byDir.get(dir)?.tools ?? []),
      ...(dir !== module.dir && contents.get(dir)?.isProcessor ? [dir] : []),
    ]);
    const setupFiles = unique([
      ...around.flatMap((dir) => contents.get(dir)?.setup ?? []),
      ...needsOf(unique(tools)).flatMap((dir) => contents.get(dir)?.shipped ?? []),
    ]);
    return [{ tests, setupFiles, untracedFiles: setupFiles, imports: { roots: [] } }];
  });
  const build = {
    sources: unique([...contents.values()].flatMap(({ sources }) => sources)),
    modules: modules.map(({ dir, name = dir, mainRoots, testRoots }) => ({
      dir,
      name,
      roots: [...mainRoots, ...testRoots],
      needs: needsOf([dir]).slice(1),
    })),
  };
  return { groups, build, details };
}

function readContents({ tree, sources }: Discovery, modules: readonly JvmModule[]): Map<string, Contents> {
  const declared = new Map<string, string>();
  const contents = modules.map((module): [JvmModule, Contents] => {
    const { dir, mainRoots, testRoots, resourceRoots } = module;
    const roots = [...mainRoots, ...testRoots];
    const apart = resourceRoots.filter((root) => !roots.some((one) => isInside(one, root)));
    const holdsNoResources = (folder: string): boolean => !apart.includes(folder) && !RESOURCES.test(folder);
    const main = childOf(dir, 'src/main');
    const own = unique(roots.flatMap((root) => tree().under(root, holdsNoResources))).filter(java.owns);
    const setup = [
      ...module.buildFiles,
      childOf(dir, 'lombok.config'),
      // Grammars, schemas and templates, from which sources are made.
      ...tree()
        .under(main, holdsNoResources)
        .filter((path) => !java.owns(path) && !NO_INPUT.test(path)),
      ...resourceRoots
        .flatMap((root) => READ_BY_FRAMEWORKS.map((name) => childOf(root, name)))
        .flatMap((path) => [path, ...tree().under(path)]),
    ];
    let isProcessor = false;
    for (const path of own) {
      const { scope = '', types = [], mentions = [] } = sources.outline(java, path)?.unit ?? {};
      for (const type of types) declared.set(qualify(scope, type), path);
      if (path.endsWith('module-info.java') || mentions.includes('AutoService')) setup.push(path);
      isProcessor ||= mentions.includes('AbstractProcessor');
    }
    return [
      module,
      {
        sources: own,
        setup,
        shipped: unique([main, ...mainRoots].flatMap((root) => tree().under(root))),
        isProcessor,
      },
    ];
  });
  // No code of the project need ask for a service whose interface is someone else's.
  for (const { path, name, providers } of tree().once(servicesIn)) {
    if (declared.has(name)) continue;
    for (const [{ resourceRoots }, { setup }] of contents)
      if (resourceRoots.some((root) => path.startsWith(`${root}/META-INF/`)))
        setup.push(path, ...providers.flatMap((one) => declared.get(one) ?? []));
  }
  return new Map(contents.map(([{ dir }, own]) => [dir, own]));
}
