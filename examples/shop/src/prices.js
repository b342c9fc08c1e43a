/** @type {(cents: number, percent: number) => number} */
export const discounted = (cents, percent) => Math.round((cents * (100 - percent)) / 100);

/** @type {(cents: number) => number} */
export const shippingFor = (cents) => (cents >= 5000 ? 0 : 490);
