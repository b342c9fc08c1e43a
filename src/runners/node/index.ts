import { commandsWith } from '../js/details.ts';
import { whereUsed } from '../js/markers.ts';
import { environmentOf } from '../js/tracing.ts';
import type { Runner } from '../runner.ts';
import { defaultReporter, namingCommands } from './commands.ts';

export const node: Runner = {
  name: 'node',
  reconfiguredBy:
    /(?<=^| )(?:-[rC]|--(?:import|require|(?:experimental-)?loader|conditions|env-file[\w-]*|test-global-setup))(?=[ =]|$)/,
  findSuites: whereUsed('node', () => import('./suites.ts')),
  commands: commandsWith(namingCommands),
  environmentOf,
  measuring: ({ command }, folder) => ({
    args: [
      '--experimental-test-coverage',
      ...defaultReporter(command),
      '--test-reporter=lcov',
      `--test-reporter-destination=${folder}/lcov.info`,
    ],
    advice: 'The lcov reporter needs Node 20.11 or later',
  }),
  run: async (suite, request) => (await import('./run.ts')).run(suite, request),
};
