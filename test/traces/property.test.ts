// Random programs with branches, in which the truth is known: a test fails exactly if its run reaches the edit.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Recording } from '../../src/model/trace.ts';
import { GraphBuilder } from '../../src/recording/graph-builder.ts';
import { TraceGraph } from '../../src/selection/traces/trace-graph.ts';
import { packRecording, unpackRecording } from '../../src/store/packed-traces.ts';
import { repository } from '../support/project.ts';
import { describeWithEachTracer } from '../support/toolchains.ts';

const FUNCTIONS = 9;

/** Function `i` adds constant `i` to the earlier functions that it calls. Some calls are never made. */
const programs = fc.tuple(
  ...Array.from({ length: FUNCTIONS }, (_, index) =>
    fc.record({
      calls: fc.array(fc.record({ callee: fc.nat(Math.max(index - 1, 0)), isMade: fc.boolean() }), {
        minLength: Math.min(index, 1),
        maxLength: Math.min(index, 3),
      }),
      isCached: fc.boolean(),
    }),
  ),
);
const edits = fc.record({ at: fc.nat(3), kind: fc.constantFrom('body', 'constant') });

function python(program, edit?) {
  const value = (index, kind) => (edit?.at === index && edit.kind === kind ? 2 : 1);
  const functions = program.map(({ calls, isCached }, index) => {
    const terms = calls.map(({ callee, isMade }) => ` + (f${callee}() if ${isMade ? 1 : 0} else 0)`).join('');
    return `C${index} = ${value(index, 'constant')}\n${isCached ? '@cache\n' : ''}def f${index}():\n    return C${index} + ${value(index, 'body')}${terms}\n`;
  });
  return {
    'pytest.ini': '[pytest]\npythonpath = .\n',
    'app.py': `from functools import cache\n${functions.join('')}`,
    'test_app.py': `import app\n${program.map((_, index) => `def test_${index}():\n    app.f${index}()\n`).join('')}def test_none():\n    pass\n`,
  };
}

function js(program, edit?) {
  const value = (index, kind) => (edit?.at === index && edit.kind === kind ? 2 : 1);
  const functions = program.map(({ calls, isCached: isArrow }, index) => {
    const sum = `C${index} + ${value(index, 'body')}${calls.map(({ callee, isMade }) => ` + (${isMade} ? f${callee}() : 0)`).join('')}`;
    return `const C${index} = ${value(index, 'constant')};\nexport ${isArrow ? `const f${index} = () => ${sum};` : `function f${index}() { return ${sum}; }`}\n`;
  });
  const tests = program.map((_, index) => [
    `${index}.test.js`,
    `import { f${index} } from './app.js';\nf${index}();\n`,
  ]);
  return {
    'package.json': { type: 'module', scripts: { test: 'node --test' } },
    'app.js': functions.join(''),
    ...Object.fromEntries(tests),
  };
}

function selectsExactlyWhatRanIt(write, bin?: string) {
  const samples = fc.sample(fc.tuple(programs, edits), { seed: 11, numRuns: 4 });
  test.each(samples.map((sample, number) => [number, ...sample]))('program %i', async (_, program, edit) => {
    const reaches = (index: number) =>
      index === edit.at || program[index].calls.some(({ callee, isMade }) => isMade && reaches(callee));
    const project = await repository(write(program));
    if (bin) project.env.PATH = `${bin}:${project.env.PATH}`;
    await project.thresher('run', '--all');
    const { tests } = await project.write(write(program, edit)).json('select');
    const numbers = tests.map(({ file, name = file }) => Number(/\d+/.exec(name)?.[0])).sort();
    const expected = [...program.keys()].filter(reaches);
    // Which branch of a function called a cached one is not known, so that may select more.
    const isExact = write === js || program.every(({ isCached }) => !isCached);
    expect(numbers).toEqual(isExact ? expected : expect.arrayContaining(expected));
    expect(numbers).not.toContain(Number.NaN);
  });
}

describe('a JavaScript edit selects exactly the files that ran it', () => selectsExactlyWhatRanIt(js));
describeWithEachTracer('a Python edit selects every test that ran it or got its result', (bin) =>
  selectsExactlyWhatRanIt(python, bin),
);

test('a packed graph reaches what its edges do', () => {
  const [INPUTS, TESTS] = [12, 6];
  const links = fc.array(
    fc.tuple(fc.integer({ min: -TESTS, max: INPUTS - 1 }), fc.array(fc.nat(INPUTS - 1))),
  );
  const check = fc.property(links, fc.nat(INPUTS - 1), (edges, seed) => {
    const builder = new GraphBuilder();
    for (let input = 0; input < INPUTS; input++) builder.node('read', String(input), '');
    for (const [user, used] of edges) builder.link(user, used);
    const users = builder.finish();
    const files = [{ path: 'a', node: 0, names: Array(TESTS).fill(''), states: '', ms: [] }];
    const recording = { inputs: builder.inputs, files, users: () => users } as Recording;
    const reach = new TraceGraph(unpackRecording(packRecording(recording))).reach([seed]);

    const expected = new Set([seed]);
    for (const node of expected)
      for (const [user, used] of edges)
        if (used.includes(node)) expected.add(user < 0 ? INPUTS + ~user : user);
    const nodes = Array.from({ length: INPUTS + TESTS }, (_, node) => node);
    expect(nodes.filter((node) => reach.has(node))).toEqual(nodes.filter((node) => expected.has(node)));
  });
  fc.assert(check, { seed: 3 });
});
