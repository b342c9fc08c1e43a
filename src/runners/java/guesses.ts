// For a build that cannot be understood, and so runs whole. Its usual folders are all there is to go by.
import { java } from '../../languages/java/index.ts';
import { unique } from '../../model/collections.ts';
import { childOf } from '../../model/paths.ts';
import type { Suite } from '../../model/suite.ts';
import type { Discovery } from '../runner.ts';
import type { JvmModule } from './details.ts';
import { describeModules } from './suite.ts';

const IN_TESTS = /^(?:(.*)\/)?src\/\w*[tT]est\w*\//;

export function hasTests({ tree }: Discovery, dir: string): boolean {
  return tree()
    .under(dir)
    .some((path) => java.owns(path) && /(?:^|\/)\w*[tT]ests?\w*\//.test(path));
}

export function guessTests(
  discovery: Discovery,
  dir: string,
  output: 'target' | 'build',
): Pick<Suite, 'groups' | 'build' | 'details'> {
  const dirs = discovery
    .tree()
    .under(dir)
    .flatMap((path) => {
      const match = java.owns(path) && IN_TESTS.exec(path);
      return match ? (match[1] ?? '') : [];
    });
  const modules = unique(dirs).map(
    (folder): JvmModule => ({
      dir: folder,
      needs: [],
      tools: [],
      buildFiles: [],
      mainRoots: [],
      testRoots: [childOf(folder, 'src/test')],
      resourceRoots: [],
      outputDir: childOf(folder, output),
      reportsDir: childOf(folder, output),
    }),
  );
  return describeModules(discovery, modules, () => true);
}
