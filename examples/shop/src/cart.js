import { shippingFor } from './prices.js';

/**
 * @param {{ cents: number, quantity: number }[]} items
 * @returns {number}
 */
export function total(items) {
  const goods = items.reduce((sum, { cents, quantity }) => sum + cents * quantity, 0);
  return goods + shippingFor(goods);
}
