import { commandsWith } from '../js/details.ts';
import { whereUsed } from '../js/markers.ts';
import { environmentOf } from '../js/tracing.ts';
import type { Runner } from '../runner.ts';
import { namingCommands } from './commands.ts';

export const jest: Runner = {
  name: 'jest',
  reconfiguredBy:
    /(?<=^| )(?:-c|--(?:config|root-?dir|roots|projects|module[\w-]+|resolver|preset|setup-?files[\w-]*|global-?(?:setup|teardown)|(?:test-?)?(?:env(?:ironment)?|runner)|transform[\w-]*|snapshot-?(?:serializers|resolver)|automock))(?=[ =]|$)/i,
  findSuites: whereUsed('jest', () => import('./suites.ts')),
  commands: commandsWith(namingCommands),
  environmentOf,
  followsOrder: true,
  // Whatever its help says, Jest reads a number after the flag as false or as a path.
  stopAfter: (failures) => (failures === 1 ? ['--bail'] : []),
  shuffling: (seed) => ['--randomize', `--seed=${seed}`],
  measuring: (_suite, folder) => ({
    args: ['--coverage', '--coverageReporters=json', `--coverageDirectory=${folder}`],
    advice: 'Check that `jest --coverage` works',
  }),
  plugging: async () =>
    (await import('../js/plugging.ts')).pluggingWith('jest/results.cjs', 'jest/filter.cjs'),
  run: async (suite, request) => (await import('./run.ts')).run(suite, request),
};
