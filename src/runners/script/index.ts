import { commandsWith } from '../js/details.ts';
import { whereUsed } from '../js/markers.ts';
import type { Runner } from '../runner.ts';

/** A test script that starts a runner we know nothing about. It can only run whole. */
export const script: Runner = {
  name: 'script',
  findSuites: whereUsed('script', () => import('./suites.ts')),
  commands: commandsWith((suite) => [suite.command]),
  run: async (suite, request) => (await import('./run.ts')).run(suite, request),
};
