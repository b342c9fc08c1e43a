import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createRandom, lowerBound, shuffled } from '../../src/audit/chance.ts';
import { jsFaults } from '../../src/languages/js/faults.ts';
import { parse } from '../../src/languages/js/syntax.ts';
import { pythonFaults } from '../../src/languages/python/faults.ts';
import { describeWithPython, PYTHON } from '../support/toolchains.ts';

const applied = (text: string, { start, end, text: inserted }) =>
  text.slice(0, start) + inserted + text.slice(end);
const described = (mutations) => mutations.map(({ kind, what }) => `${kind} ${what}`).sort();

/** A seeded sample of the faults in our own code. */
function mutantsOf(folder: string, ending: string, maker, count: number) {
  const root = join(import.meta.dirname, '../..', folder);
  const all = readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith(ending))
    .sort()
    .flatMap((file) => {
      const text = readFileSync(join(root, file), 'utf8');
      return maker.mutations(text, ending, `other${ending}`).map((mutation) => ({ text, mutation }));
    });
  expect(all.length).toBeGreaterThan(count);
  return shuffled(all, createRandom('1'))
    .slice(0, count)
    .map(({ text, mutation }) => applied(text, mutation));
}

test('Python faults go into each kind of place', () => {
  const text = `from os import sep  # a == b
LIMIT: int = 3
TABLE = build("a")

def build(name):
    return name

@cache
def rate(scale=2):
    """Not == this."""
    return scale < 1

class Cart:
    size = None
    def total(self): return 1
`;
  expect(described(pythonFaults.mutations(text, '.py', 'other.py'))).toEqual([
    'added_import adds `from .other import *`',
    'added_import adds `from os import getpid as Cart`',
    'added_import adds `from os import getpid as build`',
    'added_import adds `from os import getpid as rate`',
    'cached changes `1` to `2`',
    'cached changes `<` to `>=`',
    'cached makes rate return at once',
    'class_attribute changes `None` to `1`',
    'constant changes `3` to `4`',
    'decorator removes `@cache`',
    'default changes `2` to `3`',
    'definition changes `build` to `build_planted`',
    'definition changes `rate` to `rate_planted`',
    'definition changes `total` to `total_planted`',
    'definition makes every Cart false',
    'import_time changes `"a"` to `"aplanted"`',
    'import_time makes build return at once',
    'removed_import changes `from os import sep` to `pass`',
    'type changes `int` to `planted`',
  ]);
});

test('TypeScript faults go into each kind of place', () => {
  const text = `import { a } from './a.ts';
import type { B } from './b.ts';
export const LIMIT = 3;
const build = () => a;
build();
function rate(scale = 2) { return (saved ??= (scale) < 1); }
class Cart { @field size: number = 0; total() { return a && b; } }
`;
  expect(described(jsFaults.mutations(text, '.ts', undefined))).toEqual([
    'added_import adds `import "./planted.js";`',
    'body changes `&&` to `||`',
    'body makes total return at once',
    'cached changes `1` to `2`',
    'cached changes `<` to `>=`',
    'cached makes rate return at once',
    'class_attribute changes `0` to `1`',
    'constant changes `3` to `4`',
    'decorator removes `@field`',
    'default changes `2` to `3`',
    'definition changes `total` to `total_planted`',
    'import_time changes `build();` to `;`',
    'import_time makes build return at once',
    "removed_import removes `import { a } from './a.ts';`",
    'type changes `number` to `string`',
  ]);
});

// A fault that does not parse selects every importer, and so would be caught too easily.
test('a TypeScript fault leaves the file parsing', () => {
  expect(mutantsOf('src', '.ts', jsFaults, 1000).flatMap((text) => parse(text, '.ts').problem ?? [])).toEqual(
    [],
  );
});

describeWithPython('a Python fault', () => {
  test('leaves the file compiling', () => {
    const compile = 'import json, sys\nfor text in json.load(sys.stdin): compile(text, "mutant", "exec")';
    const input = JSON.stringify(mutantsOf('probes', '.py', pythonFaults, 400));
    expect(spawnSync(PYTHON, ['-W', 'ignore', '-c', compile], { input, encoding: 'utf8' })).toMatchObject({
      status: 0,
      stderr: '',
    });
  });
});

// The values are the 5% points of the beta distributions.
test.for([
  [0, 10, 0],
  [1, 1, 0.05],
  [150, 150, 0.98023],
  [9, 10, 0.60584],
  [95, 100, 0.89775],
])('%i of %i puts the rate above %f', ([successes, trials, bound]) => {
  expect(lowerBound(successes, trials)).toBeCloseTo(bound, 4);
});
