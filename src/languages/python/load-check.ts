import { probePath } from '../../system/bundle.ts';
import { capture } from '../../system/process.ts';
import type { LoadCheck } from '../language.ts';
import { HARMLESS_CALLS } from './anatomy/computed.ts';
import { DECORATORS, PROPERTY_PARTS } from './inert.ts';
import { QUIET_MODULES } from './library.ts';

export const checkPythonLoads: LoadCheck = async ({ interpreter = 'python3', root, roots }, doubts) => {
  const request = {
    roots,
    doubts: doubts.map(({ path, line, lookup }) => [path, line, lookup]),
    harmless: [...HARMLESS_CALLS, ...DECORATORS, ...PROPERTY_PARTS],
    standard: [...QUIET_MODULES],
  };
  const argv = [interpreter, '-I', '-S', probePath('python/thresher_load_check.py')];
  const { status, stdout } = await capture({ argv, cwd: root }, JSON.stringify(request));
  return status === 0 ? JSON.parse(stdout.toString()) : undefined;
};
