import assert from 'node:assert/strict';
import { test } from 'node:test';
import { redeem } from '../src/coupons.js';

test('a known code takes its share off', () => {
  assert.equal(redeem(2000, 'welcome'), 1800);
});
