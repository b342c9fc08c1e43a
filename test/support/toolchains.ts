import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';

const TOOLCHAINS = join(import.meta.dirname, '..', 'toolchains');

export const NODE_MODULES = join(TOOLCHAINS, 'node_modules');
export const VENV_BIN = join(TOOLCHAINS, '.venv', process.platform === 'win32' ? 'Scripts' : 'bin');
export const PYTHON = join(VENV_BIN, process.platform === 'win32' ? 'python.exe' : 'python');

/** A group of tests that needs a toolchain. Without it they are skipped with a warning; in CI they fail. */
export function describeWith(toolchain: string, isPresent: boolean, title: string, body: () => void) {
  if (isPresent) return describe(title, body);
  const message = `${toolchain} is not installed, so "${title}" cannot be tested`;
  if (process.env.CI) {
    return test(title, () => {
      throw new Error(message);
    });
  }
  console.warn(`SKIPPED: ${message}`);
  return describe.skip(title, body);
}

export function describeWithPython(title: string, body: () => void) {
  return describeWith('Python with pytest', existsSync(PYTHON), title, body);
}
