// Makes a suite of a build's modules, whichever tool described them.
import { java } from '../../languages/java/index.ts';
import { qualify } from '../../languages/java/resolver.ts';
import { servicesIn } from '../../languages/java/services.ts';
import { unique } from '../../model/collections.ts';
import { baseName, childOf, isInside } from '../../model/paths.ts';
import type { Suite, TestGroup } from '../../model/suite.ts';
import type { Discovery } from '../runner.ts';
import { type JvmDetails, type JvmModule, pathOfClass } from './details.ts';

/** Test frameworks read these by themselves. */
const READ_BY_FRAMEWORKS = ['junit-platform.properties', 'mockito-extensions', 'testng.xml'];

interface Contents {
  sources: string[];
  /** What all that runs on its class path depends on, with no mention of it. */
  setup: string[];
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
  const needsOf = (dirs: readonly string[]): string[] => {
    const found = new Set(dirs);
    for (const dir of found)
      for (const next of [byDir.get(dir)?.needs ?? [], byDir.get(dir)?.tools ?? []].flat()) found.add(next);
    return [...found];
  };
  const contents = readContents(discovery, modules);
  const details: JvmDetails = { modules: [...modules], tests: {} };
  const groups = modules.flatMap((module): TestGroup[] => {
    const candidates = contents
      .get(module.dir)
      ?.sources.filter((path) => module.testRoots.some((root) => isInside(path, root)));
    const tests = (candidates ?? []).filter((path) => {
      const { scope = '', tests = [baseName(path).replace(/\.\w+$/, '')] } =
        discovery.sources.outline(java, path)?.unit ?? {};
      const classes = tests
        .map((name) => qualify(scope, name))
        .filter((name) => isRun(module, pathOfClass(name)));
      if (classes.length > 0) details.tests[path] = { dir: module.dir, classes };
      return classes.length > 0;
    });
    const around = needsOf([module.dir]);
    const tools = around.flatMap((dir) => [
      ...(byDir.get(dir)?.tools ?? []),
      ...(dir !== module.dir && contents.get(dir)?.isProcessor ? [dir] : []),
    ]);
    const setupFiles = unique([
      ...around.flatMap((dir) => contents.get(dir)?.setup ?? []),
      ...needsOf(tools).flatMap((dir) => discovery.tree().under(childOf(dir, 'src/main'))),
    ]);
    const untracedFiles = setupFiles;
    return tests.length > 0 ? [{ tests, setupFiles, untracedFiles, imports: { roots: [] } }] : [];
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
  const filesOf = new Map(
    modules.map((module) => {
      const { dir, mainRoots, testRoots, resourceRoots } = module;
      const roots = [...mainRoots, ...testRoots];
      const isResource = (path: string): boolean =>
        /(?:^|\/)src\/[^/]+\/resources[^/]*\//.test(path) ||
        resourceRoots.some((root) => isInside(path, root) && !roots.some((one) => isInside(one, root)));
      const files = unique([...roots, childOf(dir, 'src/main')].flatMap((root) => tree().under(root))).filter(
        (path) => !isResource(path),
      );
      return [
        module,
        { own: files.filter((path) => java.owns(path) && roots.some((root) => isInside(path, root))), files },
      ];
    }),
  );
  const declared = new Map<string, string>();
  for (const path of [...filesOf.values()].flatMap(({ own }) => own)) {
    const { scope = '', types = [] } = sources.outline(java, path)?.unit ?? {};
    for (const type of types) declared.set(qualify(scope, type), path);
  }
  // No code of the project need ask for a service whose interface is someone else's.
  const foreign = servicesIn(tree()).filter(({ name }) => !declared.has(name));
  return new Map(
    [...filesOf].map(([{ dir, buildFiles, resourceRoots }, { own, files }]) => {
      const services = foreign.filter(({ path }) =>
        resourceRoots.some((root) => isInside(path, root) && root !== ''),
      );
      const mentioning = (name: string): string[] =>
        own.filter((path) => sources.outline(java, path)?.unit?.mentions?.includes(name));
      const setup = [
        ...buildFiles,
        childOf(dir, 'lombok.config'),
        ...own.filter((path) => baseName(path) === 'module-info.java'),
        ...mentioning('AutoService'),
        // Grammars, schemas and templates, from which sources are made.
        ...files.filter(
          (path) =>
            !java.owns(path) &&
            isInside(path, childOf(dir, 'src/main')) &&
            !/\.(?:html|md)$|\/(?:javadoc|webapp)\//.test(path),
        ),
        ...services.flatMap(({ path, providers }) => [
          path,
          ...providers.flatMap((name) => declared.get(name) ?? []),
        ]),
        ...resourceRoots.flatMap((root) =>
          READ_BY_FRAMEWORKS.flatMap((name) => [childOf(root, name), ...tree().under(childOf(root, name))]),
        ),
      ];
      return [dir, { sources: own, setup, isProcessor: mentioning('AbstractProcessor').length > 0 }];
    }),
  );
}
