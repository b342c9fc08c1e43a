import { probePath } from '../../system/bundle.ts';
import { reportPaths, shufflingProperties } from '../java/details.ts';
import { jdkStamp } from '../java/jdk.ts';
import { whereMarked } from '../places.ts';
import type { Runner } from '../runner.ts';
import { commands } from './commands.ts';

/** Options that change neither which tests there are nor what they do. */
const NEUTRAL =
  /^(?:-[qiws]|--(?:quiet|info|warn|stacktrace|offline|(?:no-)?(?:daemon|parallel|scan)|console=.*))$/;

export const gradle: Runner = {
  name: 'gradle',
  reconfiguredBy: /(?<=^| )(?:-[pI]|--project-dir|--init-script|--include-build)(?=[ =]|$)/,
  findSuites: whereMarked(
    'gradle',
    /(?:^|\/)(?:settings|build)\.gradle(?:\.kts)?$/,
    () => import('./suites.ts'),
  ),
  commands,
  environmentOf: (_suite, _root, args) => [jdkStamp(), args.filter((word) => !NEUTRAL.test(word))],
  shuffling: (seed) => [`-Dthresher.jvmArgs=${shufflingProperties(seed).join(' ')}`],
  reportPaths,
  measuring: (_suite, folder) => ({
    args: ['-I', probePath('gradle/coverage.gradle'), `-Dthresher.coverage=${folder}`],
    advice: 'The build needs a repository from which to get JaCoCo',
  }),
  run: async (suite, request) => (await import('./run.ts')).run(suite, request),
};
