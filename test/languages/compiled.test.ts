import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isBuilt } from '../../src/languages/go/conditions.ts';
import { go } from '../../src/languages/go/index.ts';
import { parseModFile } from '../../src/languages/go/mod-file.ts';
import { java } from '../../src/languages/java/index.ts';

const RUNS = { seed: 5, numRuns: 300 };
const SAMPLES = [
  {
    language: go,
    dialect: '.go',
    tokens: `package cart ; import ( "fmt" ; m "shop/money" ) ; const ( A = iota ; B ) ; type Cart [ T any ] struct { size int } ;
      var table = map [ string ] func ( ) int { "a//b" : func ( ) int { return 1 } } ;
      func ( c * Cart [ T ] ) Total ( ) string { if c . size == 0 { return \`/*\` } ; return fmt . Sprint ( m . Cents ( '}' ) ) }`,
  },
  {
    language: java,
    dialect: '.java',
    tokens: `package shop ; import static a . B . c ; @ Marked ( { 1 } ) enum Step { UP { int from ( ) { return 1 ; } } , DOWN ;
      static final int LIMIT = 2 ; static Runnable task = new Runnable ( ) { public void run ( ) { c ( "a//b" , '}' ) ; } } ;
      record Pair ( int a ) { Pair { c ( a ) ; } } @ interface Marked { int [ ] value ( ) default { 3 } ; } }`,
  },
];

describe.each(SAMPLES)('reading $dialect', ({ language, dialect, tokens: text }) => {
  const tokens = text.split(/\s+/);
  const hashesOf = (source: string) => {
    const { routines, steps } = language.dissect(source, dialect);
    return [...routines, ...steps].map(({ hash }) => hash);
  };
  const plain = tokens.join(' ');

  test('the sample parses', () => {
    expect(language.fingerprint(plain, dialect).problem).toBeUndefined();
  });

  test('comments and spaces are no change', () => {
    const gaps = fc.array(fc.constantFrom(' ', '\t', ' /* } " */ '), {
      minLength: tokens.length,
      maxLength: tokens.length,
    });
    fc.assert(
      fc.property(gaps, (between) => {
        const laidOut = `// A note.\r\n${tokens.map((token, at) => token + between[at]).join('')}`;
        expect(language.fingerprint(laidOut, dialect)).toEqual(language.fingerprint(plain, dialect));
        expect(hashesOf(laidOut)).toEqual(hashesOf(plain));
      }),
      RUNS,
    );
  });

  test('any other name, number or string is a change to some part', () => {
    for (const [at, token] of tokens.entries()) {
      if (!/^["`\w]/.test(token)) continue;
      const edited = tokens
        .with(
          at,
          token.replace(/["`]?$/, (quote) => `9${quote}`),
        )
        .join(' ');
      expect(language.fingerprint(edited, dialect), token).not.toEqual(language.fingerprint(plain, dialect));
      expect(language.dissect(edited, dialect), token).not.toEqual(language.dissect(plain, dialect));
    }
  });

  test('no arrangement of its tokens makes a reader throw or hang', async () => {
    const maker = await language.faultMaker();
    const damaged = fc.tuple(
      fc.nat(tokens.length),
      fc.nat(4),
      fc.array(fc.constantFrom(...tokens), { maxLength: 3 }),
    );
    fc.assert(
      fc.property(damaged, ([at, removed, added]) => {
        const source = tokens.toSpliced(at, removed, ...added).join(' ');
        const { problem } = language.outline(source, dialect);
        expect(language.fingerprint(source, dialect).problem).toBe(problem);
        if (problem) expect(language.dissect(source, dialect).steps).toMatchObject([{ kind: 'effect' }]);
        else language.dissect(source, dialect);
        maker.mutations(source, dialect, undefined);
      }),
      { ...RUNS, numRuns: 2000 },
    );
  });
});

test('a build constraint holds where the same expression is true', () => {
  const { expression } = fc.letrec<{ expression: string }>((tie) => ({
    expression: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('yes', 'no', '!yes', '!no'),
      tie('expression').map((inner) => `!(${inner})`),
      fc
        .tuple(tie('expression'), fc.constantFrom(' && ', ' || '), tie('expression'))
        .map((parts) => parts.join('')),
    ),
  }));
  fc.assert(
    fc.property(expression, (condition) => {
      expect(isBuilt('a.go', condition, new Set(['yes']))).toBe(
        new Function('yes', 'no', `return ${condition}`)(true, false),
      );
    }),
    RUNS,
  );
});

test.each([
  ['poll_linux.go', true],
  ['poll_linux_arm64_test.go', false],
  ['poll_windows.go', false],
  ['windows.go', true],
  ['_draft.go', false],
])('on linux/amd64, whether %s is built is %s', (name, expected) => {
  expect(isBuilt(name, undefined, new Set(['linux', 'amd64']))).toBe(expected);
});

test('go.mod is read by directive, in blocks or on one line', () => {
  const file = parseModFile(
    'module "a" // b\nrequire c v1\nrequire (\n\td v2 // indirect\n)\nreplace d=>../d\n',
  );
  expect(Object.fromEntries(file)).toEqual({
    module: [['a']],
    require: [
      ['c', 'v1'],
      ['d', 'v2'],
    ],
    replace: [['d', '=>', '../d']],
  });
});
