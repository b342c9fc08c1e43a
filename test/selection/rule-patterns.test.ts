import { expect, test } from 'vitest';
import { EMPTY_CONFIG } from '../../src/model/config.ts';
import { describeIdleRules, testMatcher } from '../../src/selection/rule-patterns.ts';

const suiteOf = (language, tests, more = {}) => ({ language, dir: '', groups: [{ tests }], ...more });
const SUITES = [
  suiteOf('python', ['tests/test_health.py', 'tests/test_cart.py']),
  suiteOf('java', ['app/src/test/java/com/acme/CartTest.java']),
  suiteOf('go', ['api/root_test.go', 'api/cli/add_test.go'], {
    dir: 'api',
    build: { modules: [{ dir: 'api', name: 'example.com/api' }] },
  }),
];

test.for([
  ['tests.test_health::*', 'tests/test_health.py'],
  ['tests.test_health.TestPing::test_up', 'tests/test_health.py'],
  ['tests/test_cart.py::test_total', 'tests/test_cart.py'],
  ['com.acme.CartTest::total', 'app/src/test/java/com/acme/CartTest.java'],
  ['com.acme.CartTest$Empty::*', 'app/src/test/java/com/acme/CartTest.java'],
  ['example.com/api::*', 'api/root_test.go'],
  ['example.com/api/cli::TestAdd', 'api/cli/add_test.go'],
  ['api/cli/TestAdd', 'api/cli/add_test.go'],
  ['**/cli', 'api/cli/add_test.go'],
])('%s stands for %s alone', ([pattern, file]) => {
  const fits = testMatcher([pattern]);
  expect(SUITES.flatMap((suite) => suite.groups[0].tests.filter((one) => fits(one, suite)))).toEqual([file]);
});

test('a pattern that fits no test is named, unless some tests cannot be listed', () => {
  const config = {
    ...EMPTY_CONFIG,
    alwaysRun: ['tests/**', '!tests/gone.py', 'test/smoke'],
    depends: [{ tests: ['e2e/**'], on: ['web/**'] }],
  };
  expect(describeIdleRules(config, SUITES)).toEqual([
    '"test/smoke" in always_run fits no test file, so it selects nothing.',
    '"e2e/**" in [[depends]] tests fits no test file, so it selects nothing.',
  ]);
  expect(describeIdleRules(config, [{ ...SUITES[0], doubt: 'its config does not load' }])).toEqual([]);
});
