import type { Suite } from '../../model/suite.ts';
import { detailsOf } from '../js/details.ts';
import { runWhole } from '../js/run.ts';
import type { RunRequest, SuiteRun } from '../runner.ts';
import type { ScriptDetails } from './suites.ts';

export function run(suite: Suite, request: RunRequest): Promise<SuiteRun> {
  const { command } = suite;
  const needsSeparator = command[0] === 'npm' && request.args.length > 0 && !command.includes('--');
  const args = [...(needsSeparator ? ['--'] : []), ...request.args];
  return runWhole(suite, request, detailsOf<ScriptDetails>(suite).name ?? 'test', args);
}
