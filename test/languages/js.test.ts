import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compareCode } from '../../src/change/code.ts';
import { js } from '../../src/languages/js/index.ts';
import type { Ability, Definition, Import, Outline } from '../../src/languages/outline.ts';

const outline = (source: string): Outline => js.outline(source, '.ts');
/** Built from parts, since Vitest obeys this pragma even inside a string. */
const pragma = (environment: string): string => `/** @jest-environment ${environment} */`;
const whole = (specifier: string, kind?: Import['kind']): Import => ({ specifier, kind, whole: true });

describe('import and export statements', () => {
  test.each<[string, Omit<Import, 'specifier'>]>([
    ["import 'm'", { names: [] }],
    ["import a from 'm'", { names: [['a', 'default']] }],
    ["import * as a from 'm'", { names: [['a', '']] }],
    ["import { a } from 'm'", { names: [['a', 'a']] }],
    ["import { a as b } from 'm'", { names: [['b', 'a']] }],
    ["import { 'a-b' as c } from 'm'", { names: [['c', 'a-b']] }],
    ["import a, { type B } from 'm'", { names: [['a', 'default']] }],
    ["import a from 'm' with { type: 'json' }", { names: [['a', 'default']] }],
    ["import { type A } from 'm'", { names: [] }],
    ["import type { A } from 'm'", { kind: 'type' }],
    ["import a = require('m')", { whole: true }],
    ["import type A = require('m')", { kind: 'type' }],
    ["type A = import('m').A", { kind: 'type' }],
    ["type A = import(/* note */ 'm').A", { kind: 'type' }],
    ["export * from 'm'", { star: true }],
    ["export * as a from 'm'", { names: [['a', '']] }],
    ["export { a as b } from 'm'", { names: [['b', 'a']] }],
    ["export { default } from 'm'", { names: [['default', 'default']] }],
    ["export type { A } from 'm'", { kind: 'type' }],
    ["export type * from 'm'", { kind: 'type' }],
    ["module.exports = require('m')", { whole: true }],
    ["const { a } = require('m')", { whole: true }],
  ])('%s', (source, entry) => {
    expect(outline(source)).toEqual({
      imports: [{ specifier: 'm', ...entry }],
      load: { imports: [0] },
      definitions: [],
    });
  });

  const selfNamed = (name: string): Definition => ({ name, uses: [name] });
  const exported = (name: string, local: string): Definition => ({ name, uses: [local] });
  test.each<[string, Definition[], string[]?]>([
    ['export function a() {}', [selfNamed('a')]],
    ['export const a = 1, b = 2', [selfNamed('a'), selfNamed('b')]],
    ['export enum A { B }', [selfNamed('A')]],
    ['export default 1', [selfNamed('default')]],
    ['export default class A {}', [selfNamed('A'), exported('default', 'A')]],
    ['const a = 1; export { a as b }', [selfNamed('a'), exported('b', 'a')]],
    ['export interface A {}; export type B = A; export declare const c: B', []],
    ['function a() {} export const { b } = a()', [selfNamed('a')], ['a']],
    ['export class A { static { this.b() } }', [selfNamed('A')], ['A']],
    ['export class A { @b c = 1 }', [selfNamed('A')], ['A']],
    ['function a() {} module.exports = { a }', []],
  ])('%s', (source, definitions, usedAtLoad) => {
    expect(outline(source)).toEqual({ imports: [], load: { uses: usedAtLoad }, definitions });
  });

  test.each(['b()', 'this.b()', 'exports.b()', 'module.exports.b()'])('%s uses a sibling', (call) => {
    const [first] = outline(`export function a() { ${call} } export function b() {}`).definitions;
    expect(first).toEqual({ name: 'a', uses: ['a', 'b'] });
  });
});

describe('calls', () => {
  const glob = (specifier: string, excludes: string[] = []): Import => ({
    ...whole(specifier, 'glob'),
    excludes,
  });

  test.each<[string, Import[], Ability[]?]>([
    ["require('./a')", [whole('./a')]],
    ["require(x ? './a' : './b')", [whole('./a'), whole('./b')]],
    ["require('./a/' + x)", [whole('./a/**', 'glob')]],
    ["require('./' + path.relative(x, y))", [], ['import']],
    ["require(path.join(__dirname, 'a'))", [whole('./a')]],
    ['require(x)', [], ['import']],
    ["{ const $id = './a'; require($id) }", [whole('./a')]],
    ["{ let id = './a'; id += x; require(id) }", [], ['import']],
    ["require.resolve('./a')", [whole('./a')]],
    ["require.resolve('./a', { paths })", [], ['import']],
    ["require.main.require('./a')", [], ['import']],
    ["createRequire(import.meta.url)('./a')", [whole('./a')]],
    ['import(`./a`)', [whole('./a'), { specifier: './a', kind: 'presence' }]],
    ["import.meta.glob(['./*.js', '!./a.js'])", [glob('./*.js', ['./a.js'])]],
    ["import.meta.glob('./*.js', { base: '../a' })", [glob('../a/./*.js'), glob('../a/./*.js')]],
    ["import.meta.glob('./*.js', { query: '?raw' })", [glob('./*.js'), glob('./*.js')], ['source']],
    ["import.meta.glob('./*.json', { query: '?raw' })", [glob('./*.json'), glob('./*.json')]],
    ["new Worker(new URL('a.js', import.meta.url))", [whole('./a.js')]],
    ["jest.mock('./a')", [whole('./a', 'mock')]],
    ["jest.mock('./a').mock('./b')", [whole('./b', 'mock'), whole('./a', 'mock')]],
    ["jest.unmock('./a')", [{ specifier: './a', kind: 'presence' }]],
    ['jest.enableAutomock()', [whole('**/__mocks__/**', 'glob')]],
    ["vi.importActual('./a')", [whole('./a')]],
    ['const { dirname } = import.meta', [], ['locate']],
    ['const { cwd } = process', [], ['roam']],
    ["require('./a/' + x + '/../../b')", [], ['import']],
    ["renamed.mock('./a')", [whole('./a', 'mock')]],
    ['eval(x)', [], ['import', 'reflect']],
    [pragma('./a.js'), [whole('<rootDir>/./a.js', 'mention')]],
  ])('%s', (source, imports, can) => {
    const found = outline(source);
    expect({ imports: found.imports, can: found.load.can }).toEqual({ imports, can });
  });
});

test.each<[string, boolean]>([
  ["it.skip('a');\n\n  xit('b');", true],
  ["it.skip('a');\nit.skipIf(isCI)('b');", false],
  ["it.skip('a');\n(isCI ? xit : it)('b');", false],
  ["it('a');", false],
])('the skips in %j hold on any machine: %s', (source, holds) => {
  expect(js.skipsForGood(source)).toBe(holds);
});

describe('a Vue component', () => {
  test.each<[string, boolean]>([
    ['defineProps<Props>()', true],
    ['interface Own extends Props {}; defineProps<Own>()', true],
    ['interface Own { a: Props }; defineProps<Own>()', false],
    ['defineProps<{ a: Props }>()', false],
  ])('with %s is compiled from imported types: %s', (script, isCompiled) => {
    const source = `<script setup lang="ts">import type { Props } from './a'; ${script}</script>`;
    const { imports, load } = js.outline(source, js.dialect('a.vue'));
    const loading: Import[] = isCompiled ? [{ specifier: './a', kind: 'mention' }] : [];
    expect(imports).toEqual([{ specifier: './a', kind: 'type' }, ...loading]);
    expect(load.can).toEqual(isCompiled ? ['source'] : undefined);
  });
});

describe('an edit', () => {
  const reachOf = (before: string, after: string): string[] | 'load' => {
    const { load, names } = compareCode('js', js.fingerprint(before, '.tsx'), js.fingerprint(after, '.tsx'));
    return load ? 'load' : names;
  };
  const PRAGMA = pragma('jsdom');

  test.each<[string, string, string[] | 'load']>([
    ['export const a = () => 1, b = 1', 'export const a = () => 2, b = 1', ['a']],
    ['export const a = (b: string) => b', 'export const a = (b: number) => b as 1', []],
    ['export const a = "b"', "export const a = ('b');", []],
    ['export const a = b(1)', 'export const a = b(2)', 'load'],
    ['export const a = 1, b = 1', 'export const a = 1', 'load'],
    ['export function a() {}', 'export const a = () => {}', 'load'],
    ['export function a() {}', 'export async function a() {}', 'load'],
    ['export const a = () => 1', 'export const a = () => import.meta.url', 'load'],
    ['export const a = () => 1', 'export const a = () => <></>', 'load'],
    ['export class A { constructor(b) {} }', 'export class A { constructor(private b) {} }', 'load'],
    ['export const a = 1', 'export const a = 1; enum B {}', 'load'],
    ['export class A { @b c: string }', 'export class A { @b c: number }', 'load'],
    ["import { A } from 'a'; export {}", "import { A } from 'a'; export { A }", 'load'],
    ['export const a = 1', 'export const a = 1, then = () => {}', 'load'],
    ['export const a = 1', 'export const a = 1; const module = 2', 'load'],
    ["'use strict'; a()", "('use strict'); a()", 'load'],
    [`${PRAGMA} a()`, `/* Licence */ ${PRAGMA} a()`, 'load'],
    [`${PRAGMA} a()`, `\n${PRAGMA} /* Licence */ a()`, []],
  ])('from %s to %s reaches %s', (before, after, reach) => {
    expect(reachOf(before, after)).toEqual(reach);
  });
});

describe('any module', () => {
  const RUNS = { seed: 1, numRuns: 300 };
  /** A space stands between each two tokens, so that any layout can take its place. */
  const STATEMENTS = [
    "import { tax , type Rate } from './tax' ;",
    "export * as money from './money' ;",
    'export const limits = { low : 1 , high : [ 2 , - 3 ] } ;',
    'export function total ( net : number ) : number { if ( net > 4 ) log ( net * tax ( 5 ) ) ; }',
    'export default class Cart extends Base { static size = 6 ; add ( item = 7 ) { this . items ?. push ( item ) ; } }',
    'enum Level { Low = 8 , High }',
    "register ( 'cart' , /a+/g , `text` , 9n ) ;",
    "const lazy = function ( ) { import ( './lazy' ) ; } ;",
  ];
  const modules = fc
    .shuffledSubarray(STATEMENTS, { minLength: 1 })
    .map((chosen) => chosen.join(' ').split(' '));
  const gaps = fc.constantFrom(
    ' ',
    '\t',
    '\n',
    '\r\n',
    '\n\n  ',
    ' /* a, @b */ ',
    ' // note\r\n',
    '/**\n * Note.\n */',
  );

  test('is read without throwing, however it is mangled', () => {
    const scraps = fc.oneof(
      fc.string({ unit: 'binary', maxLength: 4 }),
      fc.constantFrom(
        ...'` ${ /* <a> <script> </script> @ \\ ( } import( require( export ... #a'.split(' '),
        '',
      ),
    );
    const edits = fc.array(fc.tuple(fc.nat(), scraps), { maxLength: 4 });
    const dialects = fc.constantFrom(...['a.js', 'a.ts', 'a.tsx', 'a.d.ts', 'a.vue'].map(js.dialect));
    const property = fc.property(modules, edits, dialects, (tokens, replacements, dialect) => {
      const mangled = [...tokens];
      for (const [at, scrap] of replacements) mangled[at % mangled.length] = scrap;
      js.outline(mangled.join(' '), dialect);
      js.fingerprint(mangled.join(' '), dialect);
      js.dissect(mangled.join(' '), dialect);
    });
    fc.assert(property, RUNS);
  });

  test('keeps its fingerprint under new comments, layout, line ends and a byte order mark', () => {
    const layouts = fc.array(gaps, { minLength: 1 });
    const property = fc.property(modules, layouts, fc.constantFrom('', '\uFEFF'), (tokens, layout, mark) => {
      // TypeScript allows no line break after `type`.
      const laidOut = tokens.map(
        (token, at) => token + (token === 'type' ? ' ' : layout[at % layout.length]),
      );
      const plain = js.fingerprint(tokens.join(' '), '.ts');
      expect(plain.problem).toBeUndefined();
      expect(js.fingerprint(mark + laidOut.join(''), '.ts')).toEqual(plain);
    });
    fc.assert(property, RUNS);
  });

  test('changes what it does when any token but a type changes', () => {
    const isType = (token: string): boolean => ['type', 'Rate', 'number'].includes(token);
    const property = fc.property(modules, fc.nat(), (tokens, choice) => {
      const at = choice % tokens.length;
      const token = tokens[at] ?? '';
      fc.pre(/\w/.test(token) && !isType(token));
      const edited = tokens.map((other, index) => (index === at ? token.replace(/\w/, '$&0') : other));
      const [before, after] = [tokens, edited].map((version) => js.fingerprint(version.join(' '), '.ts'));
      const { load, names } = compareCode('js', before, after);
      expect(load || names.length > 0).toBe(true);
    });
    fc.assert(property, RUNS);
  });
});
