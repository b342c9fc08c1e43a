import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseIni } from '../../src/system/ini.ts';

const plain = (text: string) =>
  Object.fromEntries([...parseIni(text)].map(([name, keys]) => [name, Object.fromEntries(keys)]));

test('reads sections, both separators, continuation lines and comments', () => {
  const text = [
    '\uFEFF; heading',
    '[tool:pytest] # note',
    'addopts = -k a:b # kept',
    'url: x=y',
    'markers =',
    '    slow: takes long',
    '',
    '    # dropped',
    '    [odd]',
    '[empty]',
  ].join('\r\n');
  expect(plain(text)).toEqual({
    'tool:pytest': { addopts: '-k a:b # kept', url: 'x=y', markers: 'slow: takes long\n[odd]' },
    empty: {},
  });
});

test.each([
  ['a = 1', 'line 1: the key "a" comes before any section'],
  ['[a]\nwords', 'line 2: expected `[section]` or `key = value`'],
  ['[a', 'line 1: expected `[section]` or `key = value`'],
  ['[a]\n[a]', 'line 2: the section [a] appears twice'],
  ['[a]\nb=1\nb=2', 'line 3: the key "b" appears twice'],
])('refuses %j', (text, message) => {
  expect(() => parseIni(text)).toThrow(message);
});

test('reads any text, or names the line that is not INI', () => {
  const nasty = fc.string({ unit: fc.constantFrom('[a]\n', 'b=', ...'[]=:#; \t\r\nc'), maxLength: 30 });
  const property = fc.property(nasty, (text) => {
    try {
      parseIni(text);
    } catch (error) {
      expect(String(error)).toMatch(/^Error: line \d+: /);
    }
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});

test('reads back what was written, however it is laid out', () => {
  const name = fc.stringMatching(/^[a-zA-Z][\w.-]{0,8}$/);
  const line = fc.stringMatching(/^[\w[=:'-]([ -~]{0,12}[!-~])?$/);
  const value = fc.array(line, { maxLength: 3 }).map((lines) => lines.join('\n'));
  fc.assert(
    fc.property(
      fc.dictionary(name, fc.dictionary(name, value)),
      fc.constantFrom('\n', '\r\n', '\n\n', '\n# note\n', '\r\n  ; note\r\n'),
      fc.constantFrom('=', ' = ', ': ', ' =\n  '),
      (sections, lineEnd, separator) => {
        const lines = Object.entries(sections).flatMap(([section, keys]) => [
          `[${section}]`,
          ...Object.entries(keys).map(([key, text]) => key + separator + text.replaceAll('\n', '\n\t')),
        ]);
        expect(plain(lines.join('\n').replaceAll('\n', lineEnd))).toEqual(sections);
      },
    ),
    { seed: 1 },
  );
});
