import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';

test('a small order pays for shipping', () => {
  assert.equal(total([{ cents: 1000, quantity: 2 }]), 2490);
});

test('shipping is free from 50.00', () => {
  assert.equal(total([{ cents: 2500, quantity: 2 }]), 5000);
});
