import { expect, test } from 'vitest';
import type { Cause } from '../../src/model/selection.ts';
import { applyBudget } from '../../src/risk/budget.ts';
import { subjectOf } from '../../src/risk/link.ts';
import { rank, reasonForRank } from '../../src/risk/rank.ts';
import { mayFailByOrder } from '../../src/risk/sequence.ts';
import { suggestShards } from '../../src/risk/shards.ts';
import { BY_IMPORT, ranking, selecting } from './support.ts';

const alike = (...files: string[]) => selecting(Object.fromEntries(files.map((file) => [file, BY_IMPORT])));
const filesIn = (ranked) => ranked.map(({ file }) => file);
const EDITED: Cause = { evidence: 'changed', reason: '', chain: [] };

test('the more directly a change reaches a test, the sooner it runs', () => {
  const causes: Record<string, Cause> = {
    far: { ...BY_IMPORT, chain: ['a', 'b', 'c', 'd'] },
    imported: BY_IMPORT,
    traced: { evidence: 'trace', way: 'body', reason: '', chain: [] },
    edited: EDITED,
  };
  expect(filesIn(rank(selecting(causes), ranking({})))).toEqual(['edited', 'traced', 'imported', 'far']);
});

test.each([
  'shop/cart.py',
  'tests/test_cart.py',
  'CartTest.java',
  'cart/index.test.ts',
  'cart_test.go',
  'cart.spec.tsx',
])('%s is about the cart', (path) => expect(subjectOf(path)).toBe('cart'));

test('a test that is named after a changed file goes first', () => {
  const ranked = rank(alike('test_a.py', 'test_cart.py'), ranking({}, { changedFiles: ['shop/cart.py'] }));
  expect(filesIn(ranked)).toEqual(['test_cart.py', 'test_a.py']);
});

test('history ranks what is red, then what breaks often, what is new, what broke once and what never did', () => {
  const green = '.'.repeat(20);
  const given = ranking({
    never: [green + green, 100],
    once: [`${green}FFFFFFFFFF..........`, 100],
    often: [`${green}F..F..F..F..F..F....`, 100],
    red: [`${green}...................F`, 100],
  });
  expect(filesIn(rank(alike('never', 'once', 'new', 'often', 'red'), given))).toEqual([
    'red',
    'often',
    'new',
    'once',
    'never',
  ]);
});

test('failures that were flakes count for little', () => {
  const given = ranking({ flaky: ['.F.F.F.F..', 100], real: ['....F.....', 100] });
  expect(filesIn(rank(alike('flaky', 'real'), given))).toEqual(['flaky', 'real']);
  given.past.flakes.set('flaky::test[1]', 4);
  const ranked = rank(alike('flaky', 'real'), given);
  expect(filesIn(ranked)).toEqual(['real', 'flaky']);
  expect(reasonForRank(ranked[1])).toBe(
    'reached directly; failed in 4 of 10 runs; flaked 4 times; takes 100 ms',
  );
});

test('of two tests that are as likely to fail the faster goes first, and an untimed one is given the median', () => {
  const given = ranking({ slow: ['.', 900], middle: ['.', 300], fast: ['.', 20] });
  const ranked = rank(alike('slow', 'middle', 'fast', 'untimed'), given);
  expect(ranked.map(({ file, ms, isGuessed }) => [file, ms, isGuessed])).toEqual([
    ['fast', 20, false],
    ['untimed', 300, true],
    ['middle', 300, false],
    ['slow', 900, false],
  ]);
});

test('one failing function does not lend its history to the others of its file', () => {
  const named = ['good', 'bad[1]', 'bad[2]'].map((name) => ({ name, cause: BY_IMPORT, ms: 10 }));
  const selection = selecting({ a: BY_IMPORT }, { named: new Map([['a', named]]) });
  const ranked = rank(selection, ranking({ 'a::good': ['....', 10], 'a::bad[2]': ['..F.', 10] }));
  expect(ranked.map((unit) => [unit.name, reasonForRank(unit)])).toEqual([
    ['bad', 'reached directly; failed in 1 of 4 runs; takes 20 ms'],
    ['good', 'reached directly; has never failed; takes 10 ms'],
  ]);
});

test('a function that alone sees a part of the change goes before a crowd, as does one with many cases', () => {
  const traced = (reason: string, ...names: string[]) =>
    names.map((name) => ({ name, cause: { evidence: 'trace', way: 'body', reason, chain: [] }, ms: 0 }));
  const named = [...traced('ran total', 'a', 'b', 'c', 'table[1]', 'table[2]'), ...traced('ran tax', 'lone')];
  const ranked = rank(selecting({ file: BY_IMPORT }, { named: new Map([['file', named]]) }), ranking({}));
  expect(ranked.map(({ name }) => name)).toEqual(['lone', 'table', 'a', 'b', 'c']);
});

test("the formula is siftwise's, with ties to the faster test", () => {
  const given = ranking(
    { slow: ['........', 9], fast: ['........', 1], failed: ['F.......', 5] },
    { order: 'formula' },
  );
  expect(rank(alike('slow', 'fast', 'failed', 'new'), given).map(({ file, score }) => [file, score])).toEqual(
    [
      ['new', 6 + 2],
      ['failed', 6 + 3 / 2 + 2 / 8],
      ['fast', 6],
      ['slow', 6],
    ],
  );
});

test('a budget does not give up an edited test for a quick one that is unlikely to fail', () => {
  const selection = selecting({ quick: BY_IMPORT, edited: EDITED });
  const { within } = applyBudget(selection, ranking({ quick: ['.', 10], edited: ['.', 995] }), 1000);
  expect([...within.suites[0].selected.keys()]).toEqual(['edited']);
});

test('the shards suggested are the fewest that meet the target, or the slowest file', () => {
  const given = ranking({ a: ['.', 60], b: ['.', 30], c: ['.', 30], d: ['.', 20], e: ['.', 20] });
  const suggest = (targetMs: number) => suggestShards(alike(...'abcde'), given, targetMs);
  expect([suggest(500), suggest(80), suggest(5)]).toEqual([
    { count: 1, slowestMs: 160 },
    { count: 2, slowestMs: 80 },
    { count: 3, slowestMs: 60 },
  ]);
});

test('a failure may be owed to the order only after a file that usually follows it', () => {
  const order = ['b.py', 'c.py', 'a.py'];
  const judged = [[], ['b.py'], ['c.py', 'a.py'], ['a.py']].map((files) =>
    mayFailByOrder(order, new Set(files)),
  );
  expect(judged).toEqual([false, false, false, true]);
});
