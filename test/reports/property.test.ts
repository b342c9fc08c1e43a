import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ThresherError } from '../../src/model/errors.ts';
import { parseCoverage, peek } from '../../src/reports/coverage/parse.ts';
import { parseDiff } from '../../src/reports/diff.ts';
import { Refusal } from '../../src/reports/report-error.ts';
import { parseTestList } from '../../src/reports/test-list.ts';

const anyPath = fc.stringMatching(/^src\/[a-z]{1,3}( [a-zé]{1,3})?\.go$/);
const anyLineEnd = fc.constantFrom('\n', '\r\n');
const RUNS = { seed: 1, numRuns: 150 };

/** The text with a stretch of it replaced by the characters that its format gives a meaning. */
const damaged = (texts: fc.Arbitrary<string>) =>
  fc
    .tuple(texts, fc.nat(), fc.nat(20), fc.string({ unit: fc.constantFrom(...'09:,.-+@"\\/<>{}[]# \n\r\0') }))
    .map(([text, place, length, stray]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + stray + text.slice(at + length);
    });

describe('coverage', () => {
  async function read(text: string) {
    async function* chunks() {
      yield Buffer.from(text);
    }
    return parseCoverage(await peek(chunks()));
  }

  type Hits = [path: string, hits: number[]][];
  const FORMATS: Record<string, (files: Hits) => string[]> = {
    lcov: (files) =>
      files.flatMap(([path, hits]) => [
        `SF:${path}`,
        ...hits.map((n, at) => `DA:${at + 1},${n}`),
        'end_of_record',
      ]),
    go: (files) => [
      'mode: count',
      ...files.flatMap(([path, hits]) => hits.map((n, at) => `${path}:${at + 1}.2,${at + 1}.9 1 ${n}`)),
    ],
    cobertura: (files) => [
      '<coverage>',
      ...files.flatMap(([path, hits]) => [
        `<class filename="${path}"><lines>`,
        ...hits.map((n, at) => `<line number="${at + 1}" hits="${n}"/>`),
        '</lines></class>',
      ]),
      '</coverage>',
    ],
  };
  const anyFiles = fc
    .dictionary(anyPath, fc.array(fc.nat(2), { minLength: 1 }), { minKeys: 1, maxKeys: 4 })
    .map(Object.entries);

  describe.each(Object.entries(FORMATS))('in %s', (_, write) => {
    test('is read as it was written', async () => {
      const property = fc.asyncProperty(anyFiles, anyLineEnd, async (files, lineEnd) => {
        const report = await read(write(files).join(lineEnd));
        expect([...report.files].map(([path, lines]) => [path, [...lines]])).toEqual(
          files.map(([path, hits]) => [path, hits.map((n, at) => [at + 1, n > 0])]),
        );
      });
      await fc.assert(property, RUNS);
    });

    test('is read or refused when damaged', async () => {
      const property = fc.asyncProperty(
        damaged(anyFiles.map((files) => write(files).join('\n'))),
        async (text) => {
          await read(text).catch((error) => expect(error).toBeInstanceOf(Refusal));
        },
      );
      await fc.assert(property, RUNS);
    });
  });

  test.each([
    ['a banner of comment signs', '# '.repeat(200), /^is no lcov/],
    ['a block of a billion lines', 'mode: set\na.go:1.1,1000000000.1 1 1', /^has more than 10,000,000 lines/],
  ])('%s is refused', async (_, text, clause) => {
    await expect(read(text)).rejects.toThrow(clause);
  });
});

function expectReadOrRefused(read: () => unknown) {
  try {
    read();
  } catch (error) {
    expect(error).toBeInstanceOf(ThresherError);
  }
}

describe('a diff', () => {
  // Among them are lines that look like headers once they have their sign.
  const anyText = fc
    .array(fc.constantFrom('a\n', '\n', '-- a/x\n', '++ b/x\n', '@@ -1 +1 @@\n', 'diff --git a/x b/x\n'))
    .map((lines) => lines.join(''));
  const anyDiff = fc
    .dictionary(anyPath, fc.tuple(anyText, anyText), { minKeys: 1, maxKeys: 4 })
    .map((files) => ({
      paths: Object.keys(files),
      text: Object.entries(files)
        .map(([path, [before, after]]) =>
          createTwoFilesPatch(`a/${path}`, `b/${path}`, `old\n${before}`, `new\n${after}`).replace(
            /^=+/,
            `diff --git a/${path} b/${path}`,
          ),
        )
        .join(''),
    }));

  test('gives its files, whatever their lines hold', () => {
    const property = fc.property(anyDiff, fc.constantFrom('\n', '\r\n', '\r'), ({ paths, text }, lineEnd) => {
      expect(parseDiff(text.replaceAll('\n', lineEnd), '').map(({ path }) => path)).toEqual(paths);
    });
    fc.assert(property, RUNS);
  });

  test('is read or refused when damaged', () => {
    const texts = damaged(anyDiff.map(({ text }) => text));
    fc.assert(
      fc.property(texts, (text) => expectReadOrRefused(() => parseDiff(text, ''))),
      RUNS,
    );
  });
});

describe('a list of tests', () => {
  const anyPaths = fc.uniqueArray(anyPath);

  test('gives its paths, however they are spelled', () => {
    const anySpelling = fc.constantFrom<(path: string) => string>(
      (path) => ` ./${path}\t`,
      (path) => path.replaceAll('/', '\\'),
      (path) => `"${path.replaceAll('é', '\\303\\251')}"`,
      (path) => `/work/${path}::test`,
    );
    const property = fc.property(anyPaths, anySpelling, anyLineEnd, (paths, spell, lineEnd) => {
      expect(parseTestList(paths.map(spell).join(lineEnd), '', '/work')).toEqual(paths);
    });
    fc.assert(property, RUNS);
  });

  test('is read or refused when damaged', () => {
    const texts = damaged(anyPaths.map((paths) => paths.map((path) => `"${path}"`).join('\n')));
    fc.assert(
      fc.property(texts, (text) => expectReadOrRefused(() => parseTestList(text, ''))),
      RUNS,
    );
  });
});
