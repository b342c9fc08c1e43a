import { type Files, type Project, repository } from './project.ts';

export const source = (name: string, value: number | string = 1) =>
  `export function ${name}() { return ${value}; }\n`;

export const testOf = (name: string, from = `../src/${name}.js`) => `import assert from 'node:assert';
import { test } from 'node:test';
import { ${name} } from '${from}';
test('${name} is one', () => assert.equal(${name}(), 1));
`;

export const CART = 'test/cart.test.js';
export const USERS = 'test/users.test.js';

/** Two independent modules with a node:test file each. */
export function shop(files: Files = {}) {
  return repository({
    'package.json': { type: 'module', scripts: { test: 'node --test' } },
    'src/cart.js': source('cart'),
    'src/users.js': source('users'),
    [CART]: testOf('cart'),
    [USERS]: testOf('users'),
    ...files,
  });
}

/** The selected files, or 'full'. */
export async function selected(project: Project, ...args: string[]) {
  const { mode, tests, error } = await project.json('select', ...args);
  if (error) throw new Error(error.message);
  return mode === 'full' ? mode : [...new Set(tests.map(({ file }) => file))].sort();
}
