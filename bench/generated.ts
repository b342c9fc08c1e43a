// Repositories of any size, made of packages of 50 modules that each use the one before and a shared core.
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { time } from './measure.ts';

const MODULES_PER_PACKAGE = 50;
const FUNCTIONS = [0, 1, 2, 3, 4];

export interface Template {
  settings: Record<string, string>;
  /** The path and text of the module that all others use. */
  core(value: number): [string, string];
  /** The module, and its test. */
  files(folder: string, module: number, previous: number | undefined): [string, string][];
}

export const TEMPLATES: Record<string, Template> = {
  python: {
    settings: { 'pytest.ini': '[pytest]\n' },
    core: (value) => ['core.py', `def unit():\n    return ${value}\n`],
    files: (folder, module, previous) => [
      [
        `${folder}/m${module}.py`,
        `${previous === undefined ? 'from core import unit' : `from ${folder}.m${previous} import f0 as unit`}\n${FUNCTIONS.map((n) => `\n\ndef f${n}():\n    return unit() + ${n}  # ${folder}\n`).join('')}`,
      ],
      [
        `tests/${folder}/test_m${module}.py`,
        `from ${folder} import m${module}\n${FUNCTIONS.map((n) => `\n\ndef test_f${n}():\n    assert m${module}.f${n}()\n`).join('')}`,
      ],
    ],
  },
  js: {
    settings: { 'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }' },
    core: (value) => ['core.js', `export function unit() { return ${value}; }\n`],
    files: (folder, module, previous) => [
      [
        `${folder}/m${module}.js`,
        `import ${previous === undefined ? "{ unit } from '../core.js'" : `{ f0 as unit } from './m${previous}.js'`};\n${FUNCTIONS.map((n) => `export function f${n}() { return unit() + ${n}; } // ${module}\n`).join('')}`,
      ],
      [
        `${folder}/m${module}.test.js`,
        `import { test } from 'node:test';\nimport * as m from './m${module}.js';\n${FUNCTIONS.map((n) => `test('f${n}', () => { m.f${n}(); });\n`).join('')}`,
      ],
    ],
  },
};

/** Half of the files are tests. They are all committed. */
export function generate({ settings, core, files }: Template, fileCount: number): string {
  const root = mkdtempSync(join(tmpdir(), 'thresher-bench-'));
  const modules = Array.from({ length: fileCount / 2 }, (_, module) =>
    files(
      `p${Math.floor(module / MODULES_PER_PACKAGE)}`,
      module,
      module % MODULES_PER_PACKAGE ? module - 1 : undefined,
    ),
  );
  for (const file of [...Object.entries(settings), core(1), ...modules.flat()]) write(root, file);
  const identity = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0'];
  for (const args of [
    ['init', '-qb', 'main'],
    ['add', '-A'],
    [...identity, 'commit', '-qm', 'Generate'],
  ])
    time({ argv: ['git', ...args], cwd: root });
  return root;
}

export function write(root: string, [path, text]: [string, string]): void {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text);
}
