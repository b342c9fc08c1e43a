import type { Command } from 'commander';

/** In the order of `--help`. Each imports its operation only when it is invoked, which keeps start-up short. */
export const COMMANDS: ((program: Command) => void)[] = [];
