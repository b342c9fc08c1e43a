import { unique } from '../../model/collections.ts';
import { childOf, upFrom } from '../../model/paths.ts';
import type { Answer } from '../runner.ts';
import { installationStamp } from './packages.ts';
import type { Description, Place } from './suites.ts';

/** An answer also lapses with the command, the installed packages and any package.json around the runner. */
export function remembered<Value extends Description>(
  { discovery, launch, start }: Place,
  ask: () => Promise<Answer<Value>>,
): Promise<Value> {
  const { checkout } = discovery;
  const { dir, env } = launch.step;
  const key = [launch.runner, dir, start.program, start.args, env, installationStamp(checkout, dir)];
  return discovery.remember(JSON.stringify(key), async () => {
    const { value, inputs } = await ask();
    const manifests = [...upFrom(dir), ...value.projectDirs].map((folder) => childOf(folder, 'package.json'));
    return { value, inputs: inputs && unique([...inputs, ...manifests]) };
  });
}
