import { delimiter, join } from 'node:path';
import { upFrom } from '../../model/paths.ts';

/** As under `npm test`: configs and tests may start installed programs by name. */
export function scriptEnv(
  root: string,
  dir: string,
  given: Record<string, string>,
): Record<string, string | undefined> {
  const pathName = Object.keys(process.env).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH';
  const folders = upFrom(dir).map((folder) => join(root, folder, 'node_modules', '.bin'));
  return {
    // It would make `node --test` take itself for the child of another test run, and run nothing.
    NODE_TEST_CONTEXT: undefined,
    ...given,
    [pathName]: [...folders, given.PATH ?? process.env[pathName]].join(delimiter),
  };
}
