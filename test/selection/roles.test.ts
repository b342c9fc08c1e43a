import { expect, test } from 'vitest';
import { roleOf } from '../../src/change/roles.ts';
import { reachOfCommand } from '../../src/languages/programs.ts';

test.each([
  ['.github/workflows/unit-test.yml', 'tooling'],
  ['.github/actions/run-tests/action.yml', 'tooling'],
  ['.ci/smoke-test.sh', 'tooling'],
  ['docker-compose.test.yml', 'tooling'],
  ['docker-compose-ci.yml', 'tooling'],
  ['tests/.env', 'tooling'],
  ['tests/fixtures/docker-compose.test.yml', 'data'],
  ['tests/fixtures/.github/workflows/ci.yml', 'data'],
  ['.github/actions/label/__tests__/label.test.js', 'data'],
  ['src/dockerfile.test.ts', 'data'],
  ['agent/prompts/claude.md', 'data'],
  ['shop/mails/notice.txt', 'data'],
  ['packages/cart/CLAUDE.md', 'prose'],
  ['packages/cart/readme.md', 'prose'],
  ['History.md', 'prose'],
  ['tests/__pycache__/test_a.pyc', 'generated'],
])('%s is %s', (path, role) => {
  expect(roleOf(path, { isDeclaredGenerated: () => false, suites: [] }, ['run: pytest'])).toBe(role);
});

test("a tool may read the file in an option's value", () => {
  expect(reachOfCommand(['sed', '-n', '--file=rules.sed', 'in.txt'])?.paths).toEqual(['rules.sed', 'in.txt']);
});
