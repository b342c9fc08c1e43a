import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shortfall } from '../src/stock.js';

test('what is not in stock is short', () => {
  assert.equal(shortfall(2, 5), 3);
});
