import { commandsWith } from '../js/details.ts';
import { whereUsed } from '../js/markers.ts';
import { environmentOf } from '../js/tracing.ts';
import type { Runner } from '../runner.ts';
import { namingCommands } from './commands.ts';

export const vitest: Runner = {
  name: 'vitest',
  reconfiguredBy:
    /(?<=^| )(?:-[cr]|--(?:config|root|dir|mode|workspace|environment|dom|alias\S*|setup-?files|global-?setup|typecheck\S*|browser\S*))(?=[ =]|$)/i,
  findSuites: whereUsed('vitest', () => import('./suites.ts')),
  commands: commandsWith(namingCommands),
  environmentOf,
  followsOrder: true,
  stopAfter: (failures) => [`--bail=${failures}`],
  shuffling: (seed) => [
    '--sequence.shuffle.files=true',
    '--sequence.shuffle.tests=true',
    `--sequence.seed=${seed}`,
  ],
  fixedOrder: ['--sequence.seed=1'],
  measuring: (_suite, folder) => ({
    args: ['enabled=true', 'reporter=json', 'reportOnFailure=true', `reportsDirectory=${folder}`].map(
      (option) => `--coverage.${option}`,
    ),
    advice: 'Install @vitest/coverage-v8, or the provider that your config names',
  }),
  plugging: async () => (await import('../js/plugging.ts')).pluggingWith(),
  run: async (suite, request) => (await import('./run.ts')).run(suite, request),
};
