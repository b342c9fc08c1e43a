/** Leaves the config as it is unless THRESHER_TEST_OPTIMIZATION is 1. */
export function withThresher<Config extends object>(config: Config): Config;
