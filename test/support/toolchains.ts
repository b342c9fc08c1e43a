import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';

const TOOLCHAINS = join(import.meta.dirname, '..', 'toolchains');

export const NODE_MODULES = join(TOOLCHAINS, 'node_modules');
export const VENV_BIN = join(TOOLCHAINS, '.venv', process.platform === 'win32' ? 'Scripts' : 'bin');
export const ACTIONLINT = join(TOOLCHAINS, '.venv-actionlint', 'bin', 'actionlint');
export const PYTHON = join(VENV_BIN, process.platform === 'win32' ? 'python.exe' : 'python');

/** THOROUGH=1 adds what would take the checks past their quarter of an hour on two cores. */
export const IS_THOROUGH = process.env.THOROUGH === '1';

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

/** Python is traced in one way up to 3.11 and in another from 3.12 on. `body` gets the folder of each one's programs. */
export function describeWithEachTracer(title: string, body: (bin: string) => void) {
  for (const bin of [VENV_BIN, VENV_BIN.replace('.venv', '.venv-other')]) {
    const which = bin === VENV_BIN ? 'the default Python' : 'a Python on the other side of 3.12';
    describeWith(which, existsSync(PYTHON.replace(VENV_BIN, bin)), `${title}, with ${which}`, () =>
      body(bin),
    );
  }
}

const starts = (program: string, ...args: string[]) => !spawnSync(program, args, { stdio: 'ignore' }).error;

export function describeWithStrace(title: string, body: () => void) {
  return describeWith('strace', starts('strace', '-V'), title, body);
}

export function describeWithGo(title: string, body: () => void) {
  return describeWith('Go', starts('go', 'version'), title, body);
}

export function describeWithMaven(title: string, body: () => void) {
  return describeWith('Maven with a JDK', starts('mvn', '-v') && starts('javac', '-version'), title, body);
}

/** `body` gets the command that starts Gradle. */
export function describeWithGradle(title: string, body: (gradle: string) => void) {
  const own = join(TOOLCHAINS, '.venv-gradle', 'bin', 'gradle');
  const gradle = existsSync(own) ? own : 'gradle';
  return describeWith('Gradle', gradle === own || starts(gradle, '--version'), title, () => body(gradle));
}
