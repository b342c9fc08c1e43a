import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellQuote } from '../../src/system/shell.ts';
import { parseLine, splitWords } from '../../src/system/shell-words.ts';

const nasty = fc.string({ unit: fc.constantFrom(...'a =#\'"\\$`{}()|&;<*\t\r\né😀'), maxLength: 30 });

test.each([
  ["lint # it's quick\njest -i", [['lint'], ['jest', '-i']], true],
  ['a#b \\#c # d', [['a#b', '#c']], true],
  ['a "b c"\\\r\n d && e', [['a', 'b c', 'd'], ['e']], true],
  ['a | b', [['a'], ['b']], false],
  ['a "b', [['a', 'b']], false],
])('reads %j', (line, words, isPlain) => {
  const read = parseLine(line);
  expect([read.commands.map((command) => command.map(({ text }) => text)), read.isPlain]).toEqual([
    words,
    isPlain,
  ]);
});

test('reads back any words that were quoted', () => {
  const property = fc.property(fc.array(nasty), (words) => {
    expect(splitWords(words.map(shellQuote).join(' '))).toEqual(words);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('reads any line, and a comment before it changes nothing', () => {
  const property = fc.property(nasty, nasty, (comment, line) => {
    expect(parseLine(`#${comment.replaceAll('\n', '')}\n${line}`, {})).toEqual(parseLine(line, {}));
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});
