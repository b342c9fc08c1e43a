import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isSameWay, signatureOf, wayOf } from '../../src/model/signature.ts';

test.each([
  ['timed out after 5003 ms', 'timed out after 1m30.5s'],
  ['<Cart object at 0x7f3a2c>', '<Cart object at 0x10be9d>'],
  ['shop.Cart@1b6d3586 is empty', 'shop.Cart@4554617c is empty'],
  ['no /tmp/pytest-of-ci/pytest-3/a.txt', 'no C:\\Users\\ci\\AppData\\Local\\Temp\\x1\\a.txt'],
  ['expired 2025-03-01T14:30:00Z', 'expired 2024-12-31 09:00:59.120+02:00'],
  ['job 3f2504e0-4f89-11d3-9a0c-0305e82c3301 lost', 'job 00000000-aaaa-bbbb-cccc-0305e82c3301 lost'],
  ['1,200 rows, not -3', '7 rows, not 4.5'],
  ['Error: no\r\n    at one (a.js:1:1)', 'Error: no\n    at other (b.js:9:2)'],
  ['def test_a():\n>  f()\nE   KeyError: 1\n\na.py:3: KeyError', 'def test_b():\nE       KeyError: 22'],
  ['    a_test.go:12: wrong\n--- FAIL: TestA (0.01s)', '    b_test.go:7: wrong'],
])('%j and %j share a signature', (one, other) => {
  expect(signatureOf(one)).toBe(signatureOf(other));
});

test.each([
  ['KeyError: price', 'KeyError: total'],
  ['E   TimeoutError', 'E   AssertionError'],
  ['no file src/a.txt', 'no file src/b.txt'],
  ['expected true', 'expected false'],
])('%j and %j do not', (one, other) => {
  expect(signatureOf(one)).not.toBe(signatureOf(other));
});

test('two assertions with the same words are two ways, wherever an edit moves them', () => {
  const source = 'def test_a():\n    assert wait() == 1\n    assert price() == 1\n';
  const way = (line, text = source) =>
    wayOf(`E   assert 2 == 1\n\ntests/a.py:${line}: AssertionError`, 'tests/a.py', text);
  expect(isSameWay(way(2), way(3))).toBe(false);
  expect(isSameWay(way(2), way(4, `import os\n\n${source}`))).toBe(true);
});

test('no number in a message alters its signature, and any text gives a short one', () => {
  const words = fc.array(fc.constantFrom('expected', 'got', 'port', '(', ')', ':', '\n', 0), {
    maxLength: 12,
  });
  const spelled = (parts, n) => parts.map((part) => (part === 0 ? n : part)).join(' ');
  const isBlind = fc.property(words, fc.nat(), fc.nat(), (parts, one, other) => {
    expect(signatureOf(spelled(parts, one))).toBe(signatureOf(spelled(parts, other)));
  });
  fc.assert(isBlind, { seed: 1 });
  const isShort = fc.property(fc.string({ unit: 'binary', maxLength: 8 }), (text) => {
    expect(signatureOf(text.repeat(20_000)).length).toBeLessThanOrEqual(2000);
  });
  fc.assert(isShort, { seed: 1, numRuns: 30 });
});

test('the same words from a fixture and from the code under test are two ways', () => {
  const source = 'def test_it():\n    fetch()\n';
  const way = (frames: string) =>
    wayOf(`E   TimeoutError: no answer after 2 s\n\n${frames}: TimeoutError\n`, 'test_a.py', source);
  const inFixture = way('tests/conftest.py:9');
  expect(isSameWay(inFixture, way('test_a.py:2: \n\nshop/api.py:30'))).toBe(false);
  expect(isSameWay(inFixture, way('/other/checkout/tests/conftest.py:12'))).toBe(true);
});
