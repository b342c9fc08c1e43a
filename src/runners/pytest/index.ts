import { whereMarked } from '../places.ts';
import type { Runner } from '../runner.ts';
import { commands } from './commands.ts';
import { variablesForCopy } from './copy.ts';
import { measuring } from './measuring.ts';
import { NO_TESTS_COLLECTED, run } from './run.ts';
import { environmentOf } from './tracing.ts';

export const pytest: Runner = {
  name: 'pytest',
  reconfiguredBy:
    /(?<=^| )(?:-c\S*|-p ?(?!no:|xdist|thresher_)\S+|(?:-o|--override-ini)[ =]?(?:python|testpaths|addopts)\w*|--(?:config-file|rootdir|confcutdir|import-mode|pyargs|doctest-(?:modules|glob)|ds))(?=[ =]|$)/,
  emptyStatus: NO_TESTS_COLLECTED,
  findSuites: whereMarked(
    'pytest',
    /\.py$|(?:pytest\.(?:ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg)$/,
    () => import('./suites.ts'),
  ),
  commands,
  environmentOf,
  followsOrder: true,
  reportingTo: (file) => ['--maxfail=0', '--continue-on-collection-errors', `--junitxml=${file}`],
  stopAfter: (failures) => [`--maxfail=${failures}`],
  shuffling: (seed) => [`--thresher-shuffle=${seed}`],
  variablesForCopy,
  measuring,
  plugging: async () => (await import('./plugging.ts')).plugging,
  run,
};
