/** @type {(inStock: number, wanted: number) => number} */
export const shortfall = (inStock, wanted) => Math.max(wanted - inStock, 0);
