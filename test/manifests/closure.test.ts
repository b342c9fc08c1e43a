import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packageChanges } from '../../src/languages/package-changes.ts';
import { emptyGraph, importerAt } from '../../src/languages/package-graph.ts';

const NAMES = ['a', 'b', 'c', 'd'];
const COPIES = 2;

// For each name, its copies: a version, and which copy of each name it depends on, if any.
const choices = fc.array(fc.option(fc.nat(COPIES - 1), { freq: 2 }), { minLength: 4, maxLength: 4 });
const copy = fc.record({ version: fc.nat(1), needs: choices });
const shapes = fc.record({ copies: fc.array(copy, { minLength: 8, maxLength: 8 }), roots: choices });

function toGraph({ copies, roots }, prefix = '') {
  const graph = emptyGraph();
  const edges = (chosen) =>
    chosen.flatMap((n, at) => (n === null ? [] : [[NAMES[at], `${prefix}${at * COPIES + n}`]]));
  for (const [at, { version, needs }] of copies.entries()) {
    const name = NAMES[Math.floor(at / COPIES)];
    graph.instances.set(prefix + at, {
      name,
      version: `${version}`,
      source: '',
      dependencies: new Map(edges(needs)),
    });
  }
  for (const [name, id] of edges(roots)) importerAt(graph, '').set(name, { id, isDeclared: true });
  return graph;
}

/** Whether some chain of imports from these two instances ends at different versions. */
function differs(old, next, oldId, nextId, seen = new Set()) {
  if (seen.has(`${oldId} ${nextId}`)) return false;
  seen.add(`${oldId} ${nextId}`);
  const [before, after] = [old.instances.get(oldId), next.instances.get(nextId)];
  if (!before || !after) return before !== after;
  return (
    before.version !== after.version ||
    NAMES.some((name) =>
      differs(old, next, before.dependencies.get(name), after.dependencies.get(name), seen),
    )
  );
}

test('a declared package changes exactly when some chain of imports from it does', () => {
  const property = fc.property(shapes, fc.nat(7), copy, (shape, at, replacement) => {
    const [old, next] = [
      toGraph(shape),
      toGraph({ ...shape, copies: shape.copies.with(at, replacement) }, 'new'),
    ];
    const idIn = (graph, name) => graph.importers.get('')?.get(name)?.id;
    const expected = NAMES.filter((name) => differs(old, next, idIn(old, name), idIn(next, name)));
    const declared = packageChanges('', old, next).filter(({ isDeclared }) => isDeclared);
    expect(declared.map(({ name }) => name)).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('there is one change for each name, whichever way the edit goes', () => {
  const property = fc.property(shapes, shapes, (first, second) => {
    const names = (from, to) => packageChanges('', toGraph(from), toGraph(to)).map(({ name }) => name);
    expect(names(first, second)).toEqual([...new Set(names(second, first))]);
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});

test('a graph does not differ from itself, nor for its importers under other ids', () => {
  const property = fc.property(shapes, (shape) => {
    expect(packageChanges('', toGraph(shape), toGraph(shape))).toEqual([]);
    const moved = packageChanges('', toGraph(shape), toGraph(shape, 'moved'));
    expect(moved.filter(({ isDeclared }) => isDeclared)).toEqual([]);
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

test('a very long chain of dependencies is followed to its top', () => {
  const chain = (lastVersion) => {
    const graph = emptyGraph();
    for (let at = 0; at <= 20_000; at++) {
      const dependencies = new Map([['next', `${at + 1}`]]);
      graph.instances.set(`${at}`, {
        name: `p${at}`,
        version: at === 20_000 ? lastVersion : '1',
        source: '',
        dependencies,
      });
    }
    importerAt(graph, '').set('p0', { id: '0', isDeclared: true });
    return graph;
  };
  expect(packageChanges('', chain('1'), chain('2')).filter(({ isDeclared }) => isDeclared)).toEqual([
    {
      dir: '',
      name: 'p0',
      isDeclared: true,
      isTypesOnly: false,
      reason: 'bumps p20000 1 → 2, which p0 depends on',
    },
  ]);
});
