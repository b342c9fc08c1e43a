import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pack, unpack } from '../../src/store/packed.ts';
import { result } from './runs.ts';

const text = fc.string({ unit: 'binary' });
const file = fc.oneof(fc.constantFrom('a.py', 'src/b.test.ts'), text);
const anyResult = fc.record(
  {
    id: fc.oneof(
      text,
      fc.tuple(file, text).map((parts) => parts.join('::')),
    ),
    file,
    outcome: fc.constantFrom('passed', 'failed', 'errored', 'skipped'),
    durationMs: fc.nat().map((ticks) => ticks / 10),
    passedAfterRetry: fc.constant(true),
  },
  { requiredKeys: ['id', 'outcome', 'durationMs'] },
);

test('unpacking gives back what was packed', () => {
  const property = fc.property(fc.array(anyResult), fc.array(file), (results, wholeFiles) => {
    expect(unpack(pack({ results, wholeFiles }))).toEqual({ results, wholeFiles });
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});

test('reads format 1 as it was first written', () => {
  expect(
    unpack(
      Buffer.from(
        'AatWSsvMSVWyijaI1VHKS8wFMZWsrCqUYnWU8ktLkvPBIoaxOkolmcnZxSC2aayOUnlGPlwXyACQhFKiXkGlUmwtAA==',
        'base64',
      ),
    ),
  ).toEqual({
    results: [result('a.py::x', 'failed', { durationMs: 1.5 })],
    wholeFiles: ['a.py'],
  });
});

test('refuses a format it does not know', () => {
  expect(() => unpack(Uint8Array.of(9, 0))).toThrow('a run is packed in format 9, unknown to this release');
});
