import { expect, test } from 'vitest';
import { listedAmong } from '../../src/triage/known-flaky.ts';

test.each([
  ['tests/net', true],
  ['tests/net::TestApi', true],
  ['tests/**/test_*.py', true],
  ['tests/net/test_api.py::TestApi', true],
  ['tests/net/test_api.py::TestApi::test_get', true],
  ['tests.net.test_api.TestApi::test_*', true],
  ['tests/net/test_api.py::TestApi::test_get[b]', false],
  ['tests/net/test_api.py::TestApi::test_g', false],
])('known_flaky = [%j] lists the test: %s', (pattern, isListed) => {
  const file = 'tests/net/test_api.py';
  expect(listedAmong([pattern], [])({ id: `${file}::TestApi::test_get[a]`, file })).toBe(isListed);
});

test.each([
  ['shop.CartTest::total', 'total', true],
  ['shop.CartTest::*', 'total', true],
  ['shop.*::total', 'total', true],
  ['shop.CartTest$WhenEmpty::total', 'WhenEmpty.total', true],
  ['shop.CartTest$WhenEmpty::total', 'total', false],
  ['shop.CartTest::total', 'WhenEmpty.total', false],
  ['other.CartTest::total', 'total', false],
])('%j and the Java test %s: %s', (pattern, name, isListed) => {
  const file = 'core/src/test/java/shop/CartTest.java';
  expect(listedAmong([pattern], [])({ id: `${file}::${name}`, file })).toBe(isListed);
});

test.each([
  ['example.com/shop/cart::TestTotal', true],
  ['example.com/shop/cart::*', true],
  ['**::TestTotal', true],
  ['example.com/shop::TestTotal', false],
  ['example.com/shop/cart::TestTax', false],
  ['example.com/other/cart::*', false],
])('%j and a Go test: %s', (pattern, isListed) => {
  const file = 'api/cart/cart_test.go';
  const suite = {
    language: 'go',
    dir: 'api',
    groups: [{ tests: [file] }],
    build: { modules: [{ dir: 'api', name: 'example.com/shop' }] },
  };
  expect(listedAmong([pattern], [suite])({ id: `${file}::TestTotal`, file })).toBe(isListed);
});

test('a dot in a name stands for a nested class only in Java', () => {
  const file = 'cart.test.js';
  expect(listedAmong(['**::total'], [])({ id: `${file}::cart.total`, file })).toBe(false);
});
