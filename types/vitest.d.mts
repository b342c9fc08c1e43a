/** Does nothing unless THRESHER_TEST_OPTIMIZATION is 1. */
export function thresher(): { name: string };
