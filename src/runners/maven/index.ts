import { reportPaths, shufflingProperties } from '../java/details.ts';
import { jdkStamp } from '../java/jdk.ts';
import { whereMarked } from '../places.ts';
import type { Runner } from '../runner.ts';
import { commands } from './commands.ts';
import { measuring } from './measuring.ts';

/** Options that change neither which tests there are nor what they do. */
const NEUTRAL =
  /^(?:-[BqeoUVX]|-ntp|-f[af]e?|--(?:batch-mode|quiet|errors|offline|no-transfer-progress)|-T.+)$/;

export const maven: Runner = {
  name: 'maven',
  reconfiguredBy: /(?<=^| )(?:-P\S*|-f|--file|-pl|--projects|--activate-profiles)(?=[ =]|$)/,
  findSuites: whereMarked('maven', /(?:^|\/)pom\.xml$/, () => import('./suites.ts')),
  commands,
  environmentOf: (_suite, _root, args) => [
    jdkStamp(),
    process.env.MAVEN_ARGS,
    args.filter((word) => !NEUTRAL.test(word)),
  ],
  shuffling: (seed) => [
    '-Dsurefire.runOrder=random',
    `-Dsurefire.runOrder.random.seed=${seed}`,
    ...shufflingProperties(seed),
  ],
  fixedOrder: ['-Dsurefire.runOrder.random.seed=1', '-Djunit.jupiter.execution.order.random.seed=1'],
  reportPaths,
  measuring,
  run: async (suite, request) => (await import('./run.ts')).run(suite, request),
};
