import type { Part } from '../../model/selection.ts';
import type { Suite } from '../../model/suite.ts';
import { detailsOf, type JvmDetails, type JvmModule, modulesHolding } from '../java/details.ts';

export interface GradleDetails extends JvmDetails {
  version?: string;
}

const MOST_NAMED = process.platform === 'win32' ? 80 : 1000;

export function commands(
  suite: Suite,
  files: readonly string[] | undefined,
  _parts?: ReadonlyMap<string, Part>,
  builds: readonly string[] = [],
): string[][] {
  const { tests, version = '' } = detailsOf<GradleDetails>(suite);
  // Gradle would otherwise answer for a test whose inputs, as far as it knows them, are the same.
  const canRerun = /^(?:7\.[6-9]|[89]\.|\d\d)/.test(version);
  const running = (module: JvmModule | undefined): string[] => {
    const own = files?.filter((file) => tests[file]?.dir === module?.dir) ?? [];
    // A filter that fits no test is an error, and a class with another name may be a helper.
    const isNamed =
      (files?.length ?? 0) <= MOST_NAMED && own.some((file) => /(?:Tests?|Spec|IT)\.\w+$/.test(file));
    // Without the star, Gradle would leave out the tests in a static nested class.
    const filters = isNamed
      ? own.flatMap((file) => tests[file]?.classes ?? []).flatMap((name) => ['--tests', `${name}*`])
      : [];
    return [
      ...(canRerun
        ? [taskOf(module, 'test'), '--rerun']
        : ['--no-build-cache', taskOf(module, 'cleanTest'), taskOf(module, 'test')]),
      ...filters,
    ];
  };
  const tasks = tasksFor(suite, files, builds, running);
  return tasks.length > 0 ? [[...suite.command, '--continue', ...tasks]] : [];
}

/** @param running the words that run a project's tests, or those of every project */
export function tasksFor(
  suite: Suite,
  files: readonly string[] | undefined,
  builds: readonly string[],
  running: (module: JvmModule | undefined) => string[] = (module) => [taskOf(module, 'test')],
): string[] {
  if (files === undefined) return running(undefined);
  const details = detailsOf(suite);
  const dirs = new Set(files.map((file) => details.tests[file]?.dir));
  const built = modulesHolding(details, builds).filter(({ dir }) => !dirs.has(dir));
  return [
    ...built.map((module) => taskOf(module, 'testClasses')),
    ...details.modules.filter(({ dir }) => dirs.has(dir)).flatMap(running),
  ];
}

function taskOf(module: JvmModule | undefined, task: string): string {
  return module?.name ? `${module.name.replace(/:$/, '')}:${task}` : task;
}
