import type { Command } from 'commander';
import { registerHistory } from './history.ts';
import { registerInspect } from './inspect.ts';
import { registerRecord } from './record.ts';

/** In the order of `--help`. Each imports its operation only when it is invoked, which keeps start-up short. */
export const COMMANDS: ((program: Command) => void)[] = [registerRecord, registerHistory, registerInspect];
