import { fileURLToPath } from 'node:url';

// Set by scripts/build.mjs; absent where the tests import the source.
declare const BUNDLE_VERSION: string | undefined;
declare const BUNDLE_ID: string | undefined;

export const VERSION = typeof BUNDLE_VERSION === 'undefined' ? '0.0.0' : BUNDLE_VERSION;
export const BUILD_ID = typeof BUNDLE_ID === 'undefined' ? 'source' : BUNDLE_ID;

/** The absolute path of a built probe: `probes/jest/results.cts` is `probePath('jest/results.cjs')`. */
export function probePath(name: string): string {
  return fileURLToPath(new URL(`probes/${name}`, import.meta.url));
}

export function webPath(name: string): string {
  return fileURLToPath(new URL(`web/${name}`, import.meta.url));
}

/** The program that runs each of an audit's trials. */
export const TRIAL_PROGRAM = fileURLToPath(new URL('trial.js', import.meta.url));
