import { pytest } from './pytest/index.ts';
import type { Runner } from './runner.ts';

export const RUNNERS: readonly Runner[] = [pytest];
