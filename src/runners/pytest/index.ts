import type { Runner } from '../runner.ts';
import { commands } from './commands.ts';
import { variablesForCopy } from './copy.ts';
import { NO_TESTS_COLLECTED, run } from './run.ts';
import { findSuites } from './suites.ts';
import { environmentOf } from './tracing.ts';

export const pytest: Runner = {
  name: 'pytest',
  emptyStatus: NO_TESTS_COLLECTED,
  findSuites,
  commands,
  environmentOf,
  stopAfter: (failures) => [`--maxfail=${failures}`],
  variablesForCopy,
  run,
};
