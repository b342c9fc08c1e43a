import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addTo } from '../../model/collections.ts';
import type { Suite } from '../../model/suite.ts';
import { probePath } from '../../system/bundle.ts';
import { detailsOf, pathOfClass } from '../java/details.ts';
import { runBuild, skippedClasses } from '../java/run.ts';
import type { RunRequest, SuiteRun } from '../runner.ts';
import { tasksFor } from './commands.ts';

export function run(suite: Suite, request: RunRequest): Promise<SuiteRun> {
  const { files, builds = [], args, scratchDir } = request;
  return runBuild(suite, request, (agent) => {
    const names = new Map(detailsOf(suite).modules.map(({ dir, name = '' }) => [dir, name]));
    const excludes = new Map<string, string[]>();
    for (const { dir, name } of skippedClasses(suite, files))
      for (const ending of ['.class', '$*.class'])
        addTo(excludes, names.get(dir) ?? '', pathOfClass(name) + ending);
    const plan = join(scratchDir, 'plan.json');
    writeFileSync(
      plan,
      JSON.stringify({ excludes: Object.fromEntries(excludes), jvmArgs: agent ? [agent.option] : [] }),
    );
    const script = ['-I', probePath('gradle/run.gradle'), `-Dthresher.plan=${plan}`];
    return {
      argv: [...suite.command, ...script, '--continue', ...tasksFor(suite, files, builds), ...args],
      // The script has Gradle go on after failing tests, so a build that fails has failed for another reason.
      judge: (line) => (/^There were failing tests/.test(line) ? 'failed' : undefined),
    };
  });
}
