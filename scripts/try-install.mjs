// Installs the committed HEAD by each route that the README gives, and runs the example with each result.
// npm packs a git dependency first, so this tries the packed files too.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { BROKEN_TEST, breakExample, commitExample, copyExample } from './example.mjs';
import { root, run } from './shell.mjs';

const scratch = mkdtempSync(join(tmpdir(), 'thresher-install-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
const gitUrl = `git+${pathToFileURL(root)}`;
const install = ['npm', 'install', '--no-audit', '--no-fund', '--loglevel=error'];

/** Each installs thresher for a project, and returns the program. @type {Record<string, (project: string) => string>} */
const ROUTES = {
  'git-dependency'(project) {
    run([...install, '--save-dev', gitUrl], project);
    return join(project, 'node_modules', '.bin', 'thresher');
  },
  'git-global'(project) {
    const prefix = join(scratch, 'global');
    run([...install, '--global', '--prefix', prefix, '--install-links', gitUrl], project);
    return join(prefix, 'bin', 'thresher');
  },
};

for (const [route, installInto] of Object.entries(ROUTES)) {
  const project = join(scratch, route);
  copyExample(project);
  const thresher = installInto(project);
  commitExample(project);
  breakExample(project);
  const { status, stdout, stderr } = spawnSync(thresher, ['run', '--json', '--base', 'main'], {
    cwd: project,
    encoding: 'utf8',
  });
  assert.equal(status, 1, `${route}: ${stderr}`);
  /** @type {import('../src/operations/run/index.ts').RunReport} */
  const { selection, failures, run_id } = JSON.parse(stdout);
  assert.deepEqual(
    { ran: selection.tests.map(({ file }) => file), failed: failures.map(({ test }) => test), run_id },
    { ran: ['test/cart.test.js'], failed: [BROKEN_TEST], run_id: 1 },
  );
  console.log(`${route}: installed, and ran the example`);
}
