/** V8 hashes a longer string by its length alone, so a map of many such names takes quadratic time. */
export const LONG_NAME = 16_000;
/** In one request to a server. */
export const MOST_LONG_NAMES = 200;
