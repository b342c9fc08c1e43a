// `npm test`: installs what is missing, then runs the tests. Arguments go to Vitest.
import { installNodeModules, root, run } from './shell.mjs';

installNodeModules(root);
run([process.execPath, 'scripts/toolchains.mjs']);
run([process.execPath, 'node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)]);
