// Edits to a module's imports. Node itself says which test files each one breaks.
import { beforeAll, expect, test } from 'vitest';
import { sharedRepository } from '../support/project.ts';
import { chosen } from './support.ts';

const check = (name: string) =>
  `import { ${name} } from './cart.js';\nif (${name}() !== 1) process.exit(1);\n`;

const FILES = {
  'package.json': JSON.stringify({ type: 'module', scripts: { test: 'node --test' } }),
  'one.js': 'export const one = () => 1;\nexport const two = () => 2;\n',
  'unit.js': 'export default 1;\n',
  'loud.js': 'globalThis.rate = 1;\nexport const loud = 1;\n',
  'louder.js': 'globalThis.rate = 2;\nexport const louder = 2;\n',
  'relay.js': "import './louder.js';\nexport const relayed = 1;\n",
  'cycle.js': "import { size } from './cart.js';\nexport class Big extends size {}\n",
  'cart.js': `import { loud } from './loud.js';
import { one } from './one.js';
import unit from './unit.js';

export const size = () => one();
export const weight = () => unit;
export const rate = () => globalThis.rate;
export const parsed = () => parseInt('1');
`,
  'size.test.js': check('size'),
  'weight.test.js': check('weight'),
  'rate.test.js': check('rate'),
  'parsed.test.js': check('parsed'),
  'optional.test.js': "await import('./three.js').then(() => process.exit(1), () => {});\n",
};

const added = (line: string) => ['\nexport const size', `${line}\nexport const size`];
const using = (line: string, call: string) => [
  '\nexport const size = () => one()',
  `${line}\nexport const size = () => ${call}`,
];

/** What is replaced in cart.js, and by what; the files that are added; the only tests to select. */
const EDITS = {
  'one more name is imported and used': [[/\{ one \}(.*)one\(\)/s, '{ one, two }$1two()'], {}, ['size']],
  'a new module is imported and used': [
    using("import { four } from './four.js';", 'four'),
    { 'four.js': "import unit from './unit.js';\nexport const four = () => 4 * unit;\n" },
    ['size'],
  ],
  'a new module is one that a test looks for': [
    using("import { three } from './three.js';", 'three'),
    { 'three.js': 'export const three = 3;\n' },
  ],
  'an import that a function needs is removed': [["import unit from './unit.js';\n", ''], {}, ['weight']],
  'a name now comes from elsewhere': [[/\{ one \}(.*\n).*\n/, '{ one, two as unit }$1'], {}, ['weight']],
  'a new name shadows a global': [['{ one }', '{ one, two as parseInt }'], {}, ['parsed']],
  'a missing name is imported': [['{ one }', '{ one, nothing }']],
  'a missing module is imported': [added("import './nothing.js';")],
  'a module is imported without its ending': [
    added("import './four';"),
    { 'four.js': 'export const four = 4;\n' },
  ],
  'a module is imported as JSON': [
    added("import './four.js' with { type: 'json' };"),
    { 'four.js': 'export const four = 4;\n' },
  ],
  'a new module does not parse': [added("import './four.js';"), { 'four.js': 'export const = 4;\n' }],
  'a new module is in a syntax that the runtime lacks': [
    added("import './four.js';"),
    { 'four.js': 'export const four = () => <b />;\n' },
  ],
  'a new module imports a missing name': [
    added("import './four.js';"),
    { 'four.js': "import { nothing } from './one.js';\n" },
  ],
  'a new import closes a cycle': [added("import './cycle.js';")],
  'a new import leads to a module that does something': [added("import './relay.js';")],
  'an import that did something is removed': [["import { loud } from './loud.js';\n", '']],
} as const;

const shared = sharedRepository(FILES);
beforeAll(async () => {
  expect(await shared().json('run', '--all')).toMatchObject({ passed: true, warnings: [] });
});

test.for(Object.entries(EDITS))(
  'all that fails is selected when %s',
  async ([, [[before, after], files, exactly]]) => {
    const project = shared();
    await project.sh('git clean -qf');
    project.write({ ...files, 'cart.js': FILES['cart.js'].replace(before, after) });
    const selected = await chosen(project);
    const loop = 'for test in *.test.js; do node $test >/dev/null 2>&1 || echo $test; done';
    const failing = (await project.sh(loop)).split('\n').filter(Boolean);
    expect(failing).not.toEqual([]);
    expect(selected).toEqual(expect.arrayContaining(failing));
    if (exactly) expect(selected).toEqual(exactly.map((name) => `${name}.test.js`));
  },
);
