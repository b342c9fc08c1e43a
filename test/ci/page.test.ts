import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findingsOf } from '../../src/ci/findings.ts';
import { EMPTY_LEG, readLegs, writeLeg } from '../../src/ci/leg.ts';
import { COMMENT, renderPage, SUMMARY } from '../../src/ci/page.ts';
import { conceal } from '../../src/system/secrets.ts';
import { Project } from '../support/project.ts';
import MarkdownIt from '../toolchains/node_modules/markdown-it/dist/markdown-it.mjs';

const slot = { job: 'test', index: 1, total: 1, turn: 1 };
const failure = (test, verdict = 'unknown') => ({
  test,
  verdict,
  confidence: 'low',
  reason: test,
  quarantined: false,
});
const pageOf = (legs, room = COMMENT) =>
  renderPage({ findings: findingsOf(legs), job: { slot }, notes: [] }, room);

/** With this text wherever a pull request can put some. */
const legWith = (text: string, count = 1) => {
  const names = Array.from({ length: count }, (_, at) => `${at}${text}`);
  return {
    ...EMPTY_LEG,
    variant: text,
    verdicts: names.flatMap((name) => [failure(name), failure(`f${name}`, 'flaky')]),
    new_flakes: names,
    gaps: ['unfinished'],
    shadow: {
      tests: 1,
      selected: 1,
      time_saved_s: 1,
      caught: 0,
      misses: names.map((test) => ({ test, cause: 'no_link' })),
    },
    selection: {
      mode: 'selective',
      reason: text,
      selected: 1,
      total: 2,
      time_saved_s: 1,
      tests: names.map((test) => ({ test, reason: text })),
      test_count: count,
      left_out: names,
      left_out_count: count,
    },
  };
};

test('no name changes anything but the content of a code span', () => {
  const markdown = new MarkdownIt({ html: true, linkify: true });
  const outsideCode = (text: string, legs: number) =>
    markdown.render(pageOf(Array(legs).fill(legWith(text)))).replace(/<code>[^<]*<\/code>/g, '<code/>');
  const pieces = [
    '`',
    '``',
    '|',
    '\\',
    '\n',
    '\r',
    '\u2028',
    ' ',
    '/close',
    '@all',
    '</details>',
    '<!--',
    '[a](b)',
    '**',
    'www.a.com',
  ];
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...pieces), { minLength: 1 }),
      fc.integer({ min: 1, max: 2 }),
      (parts, legs) => {
        expect(outsideCode(parts.join(''), legs)).toBe(outsideCode('plain', legs));
        expect(pageOf([legWith(parts.join(''))])).not.toMatch(/^\s*\//m);
      },
    ),
    { seed: 9, numRuns: 200 },
  );
});

test.each([COMMENT, SUMMARY])(
  'a page stays within $bytes bytes, and says how many rows it leaves out',
  (room) => {
    const page = pageOf([legWith('🧪'.repeat(400), 3000)], room);
    expect(Buffer.byteLength(page)).toBeLessThanOrEqual(room.bytes);
    expect(page.match(/^\+2,\d{3} more$/gm)).toHaveLength(6);
    expect(page).toContain('A budget left out 3,000');
  },
);

test('a test is listed once, under its worst verdict, and the worst come first', () => {
  const page = pageOf([
    {
      ...EMPTY_LEG,
      variant: 'a',
      verdicts: [failure('x', 'flaky'), failure('y'), failure('z', 'pre_existing')],
    },
    { ...EMPTY_LEG, variant: 'b', verdicts: [failure('x', 'new_regression'), failure('y')] },
  ]);
  expect(page).toContain('1 new regression, 1 unknown, 1 pre-existing');
  expect(page.match(/^\| `[xyz]`.*|^<details>/gm)).toEqual([
    '| `x` | new regression | low | `b` | `x` |',
    '| `y` | unknown | low | all | `y` |',
    '<details>',
    '| `z` | pre-existing | low | `a` | `z` |',
  ]);
});

test('no part of a token is left where a name is cut short', () => {
  conceal('very-secret-token');
  expect(pageOf([legWith(`${'a'.repeat(188)}very-secret-token and more`)])).not.toContain('very-');
});

test('a re-run of one of two jobs that look alike hides the failure of neither', () => {
  const { root } = new Project();
  const write = (turn, test) =>
    writeLeg(root, { ...EMPTY_LEG, slot: { ...slot, turn }, verdicts: [failure(test)] });
  const failing = () =>
    readLegs(root)
      .map(({ verdicts }) => verdicts[0].test)
      .sort();
  for (const [turn, test] of [
    [1, 'a'],
    [1, 'b'],
    [2, 'c'],
  ])
    write(turn, test);
  expect(failing()).toEqual(['a', 'b', 'c']);
  write(2, 'd');
  expect(failing()).toEqual(['c', 'd']);
});
