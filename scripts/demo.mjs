// `npm run demo`: builds thresher, breaks one function in a copy of the example, and runs thresher there.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { breakExample, commitExample, copyExample } from './example.mjs';
import { attempt, installNodeModules, root, run } from './shell.mjs';

installNodeModules(root);
run([process.execPath, 'scripts/build.mjs']);

const folder = mkdtempSync(join(tmpdir(), 'thresher-demo-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
copyExample(folder);
commitExample(folder);
breakExample(folder);

/** @type {(...args: string[]) => number} */
const thresher = (...args) => {
  console.log(`\n$ thresher ${args.join(' ')}`);
  return attempt([process.execPath, join(root, 'dist', 'cli.js'), ...args], folder);
};

// A CI job on the default branch would look for an earlier run to start from.
process.env.THRESHER_BASE_REF = 'main';
console.log('\n$ git diff');
run(['git', '--no-pager', 'diff', '--unified=0'], folder);
const statuses = [thresher('explain', 'cart'), thresher('explain', 'coupons'), thresher('run')];
if (statuses.join() === '0,0,1') console.log('\nThe edit broke one test, and only its file was run.');
else process.exitCode = 1;
