import type { Suite } from '../../model/suite.ts';
import { withoutFilters, withoutOptions } from '../js/options.ts';
import { remembered } from '../js/remembered.ts';
import { type Finder, findSuitesWith } from '../js/suites.ts';
import type { Discovery } from '../runner.ts';

const WATCHES_OR_NARROWS =
  /^(?:-[of]|--(?:watch|watch-?all|only-?changed|only-?failures|last-?commit|changed-?files-?with-?ancestor))$/i;

const finder: Finder = {
  runner: 'jest',
  toolPackages: ['jest'],
  argsOf: ({ program, args }) => [
    ...withoutOptions(args, WATCHES_OR_NARROWS, /^--(?:shard|changed-?since)$/i),
    // `react-scripts test` and its kin watch by default.
    ...(program.at(-1) === 'test' ? ['--watchAll=false'] : []),
  ],
  describe: (place) => remembered(place, async () => (await import('./describe.ts')).describe(place)),
  optionsOf: withoutFilters,
};

export function findSuites(discovery: Discovery): Promise<Suite[]> {
  return findSuitesWith(discovery, finder);
}
