import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { parseSync } from 'oxc-parser';
import { expect, test } from 'vitest';

const SRC = join(import.meta.dirname, '..', 'src');

/** A folder may import only from those after it. */
const LAYERS = [
  'cli',
  'ci',
  'mcp',
  'server',
  'operations',
  'hosts',
  'audit',
  'recording',
  'triage',
  'risk',
  'selection',
  'change',
  'graph',
  'runners',
  'languages',
  'config',
  'reports',
  'store',
  'checkout',
  'system',
  'model',
];

function importsOf(file: string) {
  const text = readFileSync(join(SRC, file), 'utf8');
  const { staticImports, staticExports, dynamicImports } = parseSync(file, text).module;
  return [
    ...staticImports.map(({ moduleRequest }) => moduleRequest.value),
    ...staticExports.flatMap(({ entries }) =>
      entries.flatMap(({ moduleRequest }) => moduleRequest?.value ?? []),
    ),
    ...dynamicImports.map(({ moduleRequest: { start, end } }) => text.slice(start + 1, end - 1)),
  ].map((specifier) => (specifier.startsWith('.') ? posix.join(posix.dirname(file), specifier) : specifier));
}

const edges = readdirSync(SRC, { recursive: true, encoding: 'utf8' })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => file.endsWith('.ts'))
  .flatMap((from) => importsOf(from).map((to) => ({ from, to })));
const own = edges.filter(({ to }) => to.endsWith('.ts'));
const layerOf = (file: string) => file.split('/')[0];

test('every folder has its place in the order', () => {
  expect(readdirSync(SRC).sort()).toEqual(LAYERS.toSorted());
});

test('imports point down', () => {
  expect(own.length).toBeGreaterThan(LAYERS.length);
  expect(own.filter(({ from, to }) => LAYERS.indexOf(layerOf(to)) < LAYERS.indexOf(layerOf(from)))).toEqual(
    [],
  );
});

test('the command line reaches the rest only through operations, or by starting a server or a CI step', () => {
  const allowed = ['cli', 'ci', 'mcp', 'server', 'operations', 'system', 'model'];
  expect(own.filter(({ from, to }) => layerOf(from) === 'cli' && !allowed.includes(layerOf(to)))).toEqual([]);
});

test('decisions touch no file, process or store', () => {
  const isEdge = (to: string) => /^(?:node:(?!path|crypto)|(?:system|checkout|store|runners)\/)/.test(to);
  expect(
    edges.filter(
      ({ from, to }) => ['triage', 'risk', 'selection', 'model'].includes(layerOf(from)) && isEdge(to),
    ),
  ).toEqual([]);
});

test('one language knows nothing of another', () => {
  const languageOf = (file: string) => file.match(/^languages\/(\w+)\//)?.[1];
  const crosses = ({ from, to }) => languageOf(from) && languageOf(to) && languageOf(from) !== languageOf(to);
  expect(own.filter(crosses)).toEqual([]);
});
