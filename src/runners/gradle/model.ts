// Asks Gradle for its projects, since a build script is a program.
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { toRepositoryPath } from '../../checkout/checkout.ts';
import { ancestorsOf, childOf } from '../../model/paths.ts';
import { probePath } from '../../system/bundle.ts';
import { capture, endingOf } from '../../system/process.ts';
import type { JvmModule } from '../java/details.ts';
import type { Discovery } from '../runner.ts';

export interface Model {
  version: string;
  /** The folders of included builds. */
  included: string[];
  modules: JvmModule[];
  doubt?: string;
}

/** As probes/gradle/describe.gradle prints it, with absolute paths. */
interface Described {
  version: string;
  included: string[];
  projects: {
    path: string;
    dir: string;
    buildFile: string;
    buildDir: string;
    needs: string[];
    tools: string[];
    hasOtherTestTask: boolean;
    reports: string | null;
    sourceSets: { name: string; isTest: boolean; sources: string[]; resources: string[] }[];
  }[];
}

/** Gradle's own account of a failure, on one line. */
function causeIn(stderr: string): string {
  const [firstLine = ''] = stderr.trim().split('\n', 1);
  const cause = /What went wrong:\s*(.*(?:\s*> .*)?)/.exec(stderr)?.[1] ?? firstLine;
  return cause.replace(/\s+/g, ' ').replace(/\.$/, '');
}

/** A text says why Gradle gave no answer. */
export async function askGradle(
  { checkout, signal }: Discovery,
  dir: string,
  launcher: readonly string[],
  env: Record<string, string>,
): Promise<Model | string> {
  const root = realpathSync(checkout.root);
  // A cached configuration would skip the script.
  const argv = [
    ...launcher,
    '-q',
    '-I',
    probePath('gradle/describe.gradle'),
    '-Dorg.gradle.configuration-cache=false',
    '--no-configure-on-demand',
    'help',
  ];
  const answer = await capture({ argv, cwd: join(root, dir), env, signal });
  const line = /^thresher (\{.*)/m.exec(answer.stdout.toString())?.[1];
  if (answer.status !== 0 || !line) {
    const cause = causeIn(answer.stderr);
    return `\`${launcher[0]}\` ${endingOf(answer)} when asked for its projects${cause && `: ${cause}`}`;
  }
  const { version, included, projects }: Described = JSON.parse(line);
  const inside = (paths: readonly string[]): string[] =>
    paths.flatMap((path) => toRepositoryPath(root, path) ?? []);
  const dirsOf = (paths: readonly string[]): string[] =>
    inside(projects.filter(({ path }) => paths.includes(path)).map(({ dir }) => dir));
  const modules = projects.flatMap(({ path, needs, tools, sourceSets, reports, ...project }) =>
    inside([project.dir]).map((folder): JvmModule => {
      // A project is configured by those above it too.
      const above = projects.filter((other) => other.path === ':' || `${path}:`.startsWith(`${other.path}:`));
      return {
        dir: folder,
        name: sourceSets.length > 0 ? path : undefined,
        needs: dirsOf(needs).filter((other) => other !== folder),
        tools: dirsOf(tools).filter((other) => other !== folder),
        buildFiles: [
          ...inside(above.map(({ buildFile }) => buildFile)),
          ...[folder, ...ancestorsOf(folder)].map((one) => childOf(one, 'gradle.properties')),
          childOf(folder, 'gradle.lockfile'),
        ],
        mainRoots: inside(sourceSets.flatMap(({ isTest, sources }) => (isTest ? [] : sources))),
        testRoots: inside(sourceSets.flatMap(({ isTest, sources }) => (isTest ? sources : []))),
        resourceRoots: inside(sourceSets.flatMap(({ resources }) => resources)),
        outputDir: inside([project.buildDir])[0] ?? childOf(folder, 'build'),
        reportsDir: inside(reports === null ? [] : [reports])[0],
      };
    }),
  );
  const odd = projects.find(
    ({ hasOtherTestTask, reports }) =>
      hasOtherTestTask || (reports !== null && inside([reports]).length === 0),
  );
  const doubt = odd && `the test task of ${odd.path} runs its tests or keeps its reports in a way of its own`;
  return { version, included: inside(included), modules, doubt };
}
