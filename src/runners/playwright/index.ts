import { commandsWith } from '../js/details.ts';
import { whereUsed } from '../js/markers.ts';
import type { Runner } from '../runner.ts';
import { namingCommands } from './commands.ts';

export const playwright: Runner = {
  name: 'playwright',
  reconfiguredBy: /(?<=^| )(?:-c|--config|--tsconfig)(?=[ =]|$)/,
  findSuites: whereUsed('playwright', () => import('./suites.ts')),
  commands: commandsWith(namingCommands),
  stopAfter: (failures) => [`--max-failures=${failures}`],
  run: async (suite, request) => (await import('./run.ts')).run(suite, request),
};
