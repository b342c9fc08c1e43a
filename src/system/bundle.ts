import { fileURLToPath } from 'node:url';

/** Set by scripts/build.mjs; absent where the tests import the source. */
declare const BUNDLE: { version: string; id: string } | undefined;

export const { version: VERSION, id: BUILD_ID } =
  typeof BUNDLE === 'undefined' ? { version: '0.0.0', id: 'source' } : BUNDLE;

/** The absolute path of a built probe: `probes/jest/results.cts` is `probePath('jest/results.cjs')`. */
export function probePath(name: string): string {
  return fileURLToPath(new URL(`probes/${name}`, import.meta.url));
}
