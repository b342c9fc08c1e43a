import { expect, test } from 'vitest';
import { inputsOfCommand } from '../../src/recording/children.ts';
import { labelOfInput } from '../../src/selection/traces/trace-graph.ts';

test.each([
  ['Cart.total#2', 'Cart.total'],
  ['(anonymous)#3.(anonymous)', 'an unnamed function'],
  ['(anonymous).render', 'render'],
  ['useCart.(anonymous).(anonymous)#2', 'a function inside useCart'],
])('the function %s reads as "%s"', (id, label) => {
  expect(labelOfInput(['function', 'cart.js', id])).toBe(`${label} in cart.js`);
});

test('an untraced program is shown by its name, however deep it is installed', () => {
  const program = '/shop/node_modules/wrangler/node_modules/@esbuild/linux-x64/bin/esbuild';
  expect(inputsOfCommand('/shop', '/shop', [program, '--ping'])).toEqual([['program', '', 'esbuild --ping']]);
});
