// Random programs, in which the truth is known: a test fails exactly if its function calls the edited one.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { repository } from '../support/project.ts';
import { describeWithPython } from '../support/toolchains.ts';

const FUNCTIONS = 24;
const MODULES = 8;
const STYLES = ['named', 'renamed', 'namespace', 'barrel'] as const;

/** Function `i` lives in module `i / 3` and calls only earlier ones, each imported in one of several ways. */
const programs = fc.tuple(
  ...Array.from({ length: FUNCTIONS }, (_, index) =>
    index === 0
      ? fc.constant([])
      : fc.uniqueArray(fc.record({ callee: fc.nat(index - 1), style: fc.constantFrom(...STYLES) }), {
          maxLength: 2,
          selector: ({ callee }) => callee,
        }),
  ),
);
const moduleOf = (index: number) => Math.floor((index * MODULES) / FUNCTIONS);

const js = {
  settings: { 'package.json': { type: 'module', scripts: { test: 'node --test' } } },
  path: (name: string) => `src/${name}.js`,
  testPath: (index: number) => `test/f${index}.test.js`,
  named: (module: string, name: string, as: string) => `import { ${name} as ${as} } from './${module}.js';`,
  namespace: (module: string, as: string) => `import * as ${as} from './${module}.js';`,
  barrel: (module: string) => `export * from './${module}.js';`,
  define: (name: string, sum: string) => `export function ${name}() { return ${sum}; }`,
  test: (module: string, name: string) =>
    `import { test } from 'node:test';\nimport { ${name} } from '../src/${module}.js';\ntest('it', () => { ${name}(); });`,
};

const python: typeof js = {
  settings: { 'pytest.ini': '[pytest]', 'app/__init__.py': '' },
  path: (name) => `app/${name}.py`,
  testPath: (index) => `tests/test_f${index}.py`,
  named: (module, name, as) => `from .${module} import ${name} as ${as}`,
  namespace: (module, as) => `import app.${module} as ${as}`,
  barrel: (module) => `from .${module} import *`,
  define: (name, sum) => `def ${name}():\n    return ${sum}`,
  test: (module, name) => `from app.${module} import ${name}\ndef test_it():\n    ${name}()`,
};

function write(language: typeof js, program, edited?: number) {
  const modules = Array.from({ length: MODULES }, () => ({ imports: new Set<string>(), definitions: [] }));
  const files = { ...language.settings };
  program.forEach((calls, index) => {
    const { imports, definitions } = modules[moduleOf(index)];
    const terms = calls.map(({ callee, style }) => {
      const [module, name] = [`m${moduleOf(callee)}`, `f${callee}`];
      if (moduleOf(callee) === moduleOf(index)) return `${name}()`;
      const local = style === 'named' ? name : `${style}_${name}`;
      const from = style === 'barrel' ? `all_${module}` : module;
      imports.add(
        style === 'namespace' ? language.namespace(from, local) : language.named(from, name, local),
      );
      return style === 'namespace' ? `${local}.${name}()` : `${local}()`;
    });
    definitions.push(language.define(`f${index}`, [index === edited ? 2 : 1, ...terms].join(' + ')));
    files[language.testPath(index)] = language.test(`m${moduleOf(index)}`, `f${index}`);
  });
  modules.forEach(({ imports, definitions }, index) => {
    files[language.path(`m${index}`)] = `${[...imports, ...definitions].join('\n')}\n`;
    files[language.path(`all_m${index}`)] = language.barrel(`m${index}`);
  });
  return files;
}

function selectsExactlyTheCallers(language: typeof js) {
  const samples = fc.sample(fc.tuple(programs, fc.nat(FUNCTIONS - 1)), { seed: 7, numRuns: 8 });
  test.each(samples.map((sample, number) => [number, ...sample]))(
    'program %i',
    async (_, program, edited) => {
      const reaches = (index: number) =>
        index === edited || program[index].some(({ callee }) => reaches(callee));
      const project = (await repository(write(language, program))).write(write(language, program, edited));
      const { tests } = await project.json('select');
      const expected = [...program.keys()].filter(reaches).map(language.testPath);
      expect(tests.map(({ file }) => file).sort()).toEqual(expected.sort());
    },
  );
}

describe('an edit to a JavaScript function selects exactly the tests that call it', () =>
  selectsExactlyTheCallers(js));
describeWithPython('an edit to a Python function selects exactly the tests that call it', () =>
  selectsExactlyTheCallers(python),
);
