import type { Suite } from '../../model/suite.ts';
import { withoutOptions } from '../js/options.ts';
import { remembered } from '../js/remembered.ts';
import { type Finder, findSuitesWith } from '../js/suites.ts';
import type { Discovery } from '../runner.ts';

const SWITCHES =
  /^(?:-x|--(?:headed|quiet|forbid-only|fully-parallel|fail-on-flaky-tests|ignore-snapshots|no-deps|pass-with-no-tests))$/;

const finder: Finder = {
  runner: 'playwright',
  toolPackages: ['@playwright/test', 'playwright'],
  argsOf: ({ args }) =>
    withoutOptions(args, /^--(?:ui|debug|last-failed)$/, /^--(?:ui-host|ui-port|shard|only-changed)$/),
  describe: (place) => remembered(place, async () => (await import('./describe.ts')).describe(place)),
  optionsOf,
  additions: {
    // After a failure, the HTML reporter would serve its report until it is interrupted.
    env: { PLAYWRIGHT_HTML_OPEN: 'never' },
    reachesEverything: 'browser tests reach the app over HTTP, not through imports',
  },
};

export function findSuites(discovery: Discovery): Promise<Suite[]> {
  return findSuitesWith(discovery, finder);
}

/** Drops the filters: each bare word but the `test` that comes first and the values of options. */
function optionsOf(args: readonly string[]): string[] {
  let valuesLeft = 1;
  return args.filter((arg) => {
    if (!arg.startsWith('-')) return valuesLeft-- > 0;
    valuesLeft = arg === '--project' ? args.length : Number(!arg.includes('=') && !SWITCHES.test(arg));
    return true;
  });
}
