import type { Suite } from '../model/suite.ts';
import { command } from './command/index.ts';
import { goTest } from './go/index.ts';
import { gradle } from './gradle/index.ts';
import { jest } from './jest/index.ts';
import { maven } from './maven/index.ts';
import { node } from './node/index.ts';
import { playwright } from './playwright/index.ts';
import { pytest } from './pytest/index.ts';
import type { Runner } from './runner.ts';
import { script } from './script/index.ts';
import { vitest } from './vitest/index.ts';

export const RUNNERS: readonly Runner[] = [
  pytest,
  jest,
  vitest,
  node,
  playwright,
  script,
  goTest,
  maven,
  gradle,
  command,
];

export function runnerOf(suite: Suite): Runner {
  return RUNNERS.find(({ name }) => name === suite.runner) as Runner;
}
