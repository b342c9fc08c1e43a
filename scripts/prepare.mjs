// npm runs this after an install in the checkout, before a pack, and when installing from a git URL.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { installNodeModules, root, run } from './shell.mjs';

if (!existsSync(join(root, 'node_modules', 'esbuild'))) installNodeModules(root);
run([process.execPath, 'scripts/build.mjs']);
