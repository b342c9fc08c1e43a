import { whereMarked } from '../places.ts';
import type { Runner } from '../runner.ts';
import { commands } from './commands.ts';
import { detailsOf, flagsOf } from './details.ts';

/** Flags that change neither which tests there are nor what they do. */
const NEUTRAL = /^(?:v|json|count|failfast|timeout|p|parallel|vet|cover\w*|fullpath)$/;

export const goTest: Runner = {
  name: 'go',
  findSuites: whereMarked('go', /(?:^|\/)go\.mod$/, () => import('./suites.ts')),
  commands,
  testNames: (suite, file) => detailsOf(suite).tests[file],
  environmentOf: (suite, _root, args) => [
    detailsOf(suite).version,
    suite.build?.tags,
    [...flagsOf(suite, args)].filter(([name]) => !NEUTRAL.test(name)),
  ],
  stopAfter: (failures) => (failures === 1 ? ['-failfast'] : []),
  shuffling: (seed) => [`-shuffle=${seed}`],
  fixedOrder: ['-shuffle=off'],
  measuring: (suite, folder) => ({
    // Without -coverpkg, code that only another package's tests run would look untested.
    args: [`-coverprofile=${folder}/cover.out`, `-coverpkg=${detailsOf(suite).patterns}`],
    advice: 'Check that `go test -cover ./...` builds',
  }),
  run: async (suite, request) => (await import('./run.ts')).run(suite, request),
};
