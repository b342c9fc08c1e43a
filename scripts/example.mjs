import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './shell.mjs';

/** The test that `breakExample` breaks. */
export const BROKEN_TEST = 'test/cart.test.js::shipping is free from 50.00';

/**
 * @param {string} folder
 * @returns {void}
 */
export function copyExample(folder) {
  cpSync(join(root, 'examples', 'shop'), folder, { recursive: true });
  writeFileSync(join(folder, '.gitignore'), 'node_modules/\n');
}

/**
 * Makes `folder` a git repository whose `main` holds all that is there.
 * @param {string} folder
 * @returns {void}
 */
export function commitExample(folder) {
  const identity = [
    '-c',
    'user.name=demo',
    '-c',
    'user.email=demo@example.com',
    '-c',
    'commit.gpgsign=false',
  ];
  run(['git', 'init', '--quiet', '--initial-branch=main'], folder);
  run(['git', 'add', '--all'], folder);
  run(['git', ...identity, 'commit', '--quiet', '--no-verify', '--message=Add the shop'], folder);
}

/**
 * @param {string} folder
 * @returns {void}
 */
export function breakExample(folder) {
  const file = join(folder, 'src', 'prices.js');
  writeFileSync(file, readFileSync(file, 'utf8').replace('cents >= 5000', 'cents > 5000'));
}
