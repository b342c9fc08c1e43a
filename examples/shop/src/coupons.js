import { discounted } from './prices.js';

const PERCENT_OFF = new Map([['WELCOME', 10]]);

/** @type {(cents: number, code: string) => number} */
export const redeem = (cents, code) => discounted(cents, PERCENT_OFF.get(code.toUpperCase()) ?? 0);
