import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isBuilt } from '../../src/languages/go/conditions.ts';
import { go } from '../../src/languages/go/index.ts';
import { parseModFile } from '../../src/languages/go/mod-file.ts';
import { routinesOf } from '../../src/languages/go/routines.ts';
import { parseGo } from '../../src/languages/go/syntax.ts';
import { java } from '../../src/languages/java/index.ts';
import { parsePom } from '../../src/languages/java/pom.ts';
import { channelNamesIn, wakingsIn } from '../../src/runners/go/wakings.ts';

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

test.each([
  ['func TestMain(m *testing.M) {}', []],
  ['func TestMain(t *testing.T) {}', ['TestMain']],
  ['func Testify() {}', []],
])('the tests in `%s` are %j', (code, tests) => {
  expect(go.outline(`package a\n${code}`, '.go').unit?.tests).toEqual(tests);
});

test.each([
  ['abstract class A { @Test void holds() {} }', []],
  ['abstract class A { @Test void holds() {} static class Stub implements Clock {} }', []],
  ['abstract class A { @Test void holds() {} static class Fast extends A {} }', ['A']],
  ['abstract class A { static class Empty { @Test void holds() {} } }', ['A']],
])('the tests in `%s` are %j', (code, tests) => {
  expect(java.outline(code, '.java').unit?.tests).toEqual(tests);
});

describe('where a function starts on a result that it keeps, which is at `work`', () => {
  test.each([
    'if table == nil { work(); table = 1 }',
    'if v, exist := table[k]; exist { return }; work(); table[k] = 1',
    'if v, ok := recent.Get(k); ok { return }; work(); recent.Add(k, 1)',
    'if started.CompareAndSwap(false, true) { work() }',
    'if !atomic.CompareAndSwapInt32(&started, 0, 1) { return }; work()',
    'if c.closed.CompareAndSwap(false, true) { other() }',
    'if err != nil { other() }',
  ])('in Go: %s', (code) => {
    const file = parseGo(`package a\nfunc (c *C) f() {\n${code.replace('}; ', '}\n')}\n}`);
    const starts = routinesOf(file).flatMap(({ fillings }) => fillings.map((at) => file.tokens.text(at)));
    expect(starts).toEqual(code.match(/work/g) ?? []);
  });

  test.each([
    'if (table == null) {\n table = work(); }',
    'if (STARTED.compareAndSet(false, true)) {\n work(); }',
    'if (STARTED.getAndSet(true)) return;\n work();',
    'return table != null ? table\n : (table = work());',
    'return KNOWN.get(key, () -> work(key));',
    'return store.getOrComputeIfAbsent(key, this::work);',
    'if (closed.compareAndSet(false, true)) { other(); }',
    'return KNOWN.get(other(() -> 1));',
  ])('in Java: %s', (code) => {
    const text = `class A { static Object table; Object f() { ${code} } }`;
    const { keeps } = java.dissect(text, '.java').routines.find(({ id }) => id === 'A.f') ?? {};
    expect(keeps?.lines).toEqual(code.includes('work') ? [code.split('\n').length] : undefined);
  });
});

test('a function that a Once of any name runs is a part of its result', () => {
  const [routine] = routinesOf(parseGo('package a\nfunc f() { setup.Do(c.load) }'));
  expect(routine?.wraps).toEqual(['load']);
});

test.each([
  'for job := range c.jobs { work() }',
  'for range ticker.C { work() }',
  'for { job, ok := <-c.jobs; work() }',
  'select { case job := <-c.jobs: work(); case <-c.quit: work(); default: other() }',
  'for i := range sizes { other() }',
  'for range []jobs{a} { other() }',
])('a goroutine wakes at `work`: %s', (code) => {
  const { tokens } = parseGo(`package a\ntype C struct{ jobs chan int }\nfunc f() { ${code} }`);
  const wakings = wakingsIn(tokens, { from: 0, to: tokens.all.length }, channelNamesIn([tokens]));
  const next = wakings.map((at) => tokens.text(tokens.text(at + 1) === ';' ? at + 2 : at + 1));
  expect(next).toEqual(code.match(/work/g) ?? []);
});

test.each([
  [
    parseModFile,
    ['require', '(', ')', '\n', ' ', '"', '`', '\\', '//', '=>', 'a'],
    /no directive|never closed/,
  ],
  [
    parsePom,
    ['<project>', '</project>', '<a>', '</a>', '<a/>', '<!--', '<![CDATA[', '<', '&', 'a'],
    /never closed|root/,
  ],
])('%o reads any text, or says what is wrong with it', (parse, pieces, expected) => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), (parts) => {
      try {
        parse(parts.join(''));
      } catch (error) {
        expect(`${error}`).toMatch(expected);
      }
    }),
    RUNS,
  );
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
