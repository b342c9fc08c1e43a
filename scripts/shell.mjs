// What the set-up scripts share. They run before anything is installed, so they use only Node itself.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = dirname(dirname(fileURLToPath(import.meta.url)));

/**
 * Runs a program on this terminal and returns its exit status.
 * @param {string[]} argv
 * @param {string} [cwd]
 * @returns {number}
 */
export function attempt([program = '', ...args], cwd = root) {
  // npm is a .cmd file on Windows, which Node will not start; its script runs anywhere.
  const npm = program === 'npm' && process.env.npm_execpath?.match(/.*npm-cli\.js$/)?.[0];
  const { status } = npm
    ? spawnSync(process.execPath, [npm, ...args], { cwd, stdio: 'inherit' })
    : spawnSync(program, args, { cwd, stdio: 'inherit' });
  return status ?? 1;
}

/**
 * Runs a program, and ends this script if it fails.
 * @param {string[]} argv
 * @param {string} [cwd]
 * @returns {void}
 */
export function run(argv, cwd = root) {
  const status = attempt(argv, cwd);
  if (status === 0) return;
  console.error(`\`${argv.join(' ')}\` failed`);
  process.exit(status);
}

/**
 * Calls `install` unless `folder` already holds what `lockfile` lists.
 * @param {string} folder
 * @param {string} lockfile
 * @param {() => boolean} install returns whether it worked
 * @returns {void}
 */
export function installOnce(folder, lockfile, install) {
  const stamp = join(folder, '.installed-from');
  const wanted = createHash('sha256').update(readFileSync(lockfile)).digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  if (install()) writeFileSync(stamp, wanted);
}

/**
 * @param {string} project a folder with a package-lock.json
 * @returns {void}
 */
export function installNodeModules(project) {
  installOnce(join(project, 'node_modules'), join(project, 'package-lock.json'), () => {
    // A global install from git passes --global down to us (npm/cli#8440), hence the explicit target.
    const target = ['--global=false', '--prefix', project, '--include=dev', '--dry-run=false'];
    run(['npm', 'ci', ...target, '--ignore-scripts', '--no-audit', '--no-fund'], project);
    return true;
  });
}
