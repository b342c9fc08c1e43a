import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseArguments, splitSetting } from '../../src/runners/pytest/arguments.ts';
import { escapeWildcards, fnmatcher } from '../../src/runners/pytest/fnmatch.ts';

const RUNS = { seed: 1, numRuns: 500 };
const nasty = fc.string({ unit: fc.constantFrom(...'-=k \'"\\#;*?[]!^/\né😀'), maxLength: 16 });

test('any `addopts` is read, and each of its words is a target or is kept', () => {
  fc.assert(
    fc.property(nasty, (text) => {
      const words = splitSetting(text);
      const { targets, withoutTargets } = parseArguments(words);
      expect(targets.length + withoutTargets.length).toBe(words.length - Number(words.includes('--')));
    }),
    RUNS,
  );
});

test('any text is a pattern, and once escaped it matches only itself', () => {
  fc.assert(
    fc.property(nasty, nasty, (text, other) => {
      expect(fnmatcher([text, '*'])(other)).toBe(true);
      const matches = fnmatcher([escapeWildcards(text)]);
      expect([matches(text), matches(other)]).toEqual([true, text === other]);
    }),
    RUNS,
  );
});
