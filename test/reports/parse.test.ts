import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseJunit } from '../../src/reports/junit/parse.ts';
import { readJunit } from '../../src/reports/junit/read.ts';
import { MAX_REPORT_BYTES } from '../../src/reports/read-report.ts';
import { Refusal } from '../../src/reports/report-error.ts';
import { Project } from '../support/project.ts';

const parse = (content: string | Uint8Array) => parseJunit([Buffer.from(content)]);
const inSuite = (body: string) => `<testsuite name="s">${body}</testsuite>`;
const oneCase = async (attributes: string, body = '') =>
  (await parse(inSuite(`<testcase name="t" ${attributes}>${body}</testcase>`))).cases[0];

test.each([
  ['', '', 'passed', undefined],
  ['status="NotRun"', '', 'skipped', undefined],
  ['', '<skipped message="later"/>', 'skipped', 'later'],
  ['', '<skipped/><failure message="first"/><failure message="second"/>', 'failed', 'first'],
  ['', '<error message="e"/><failure message="f"/>', 'errored', 'e'],
  ['', '<failure message="why">at a.js\nwhy</failure>', 'failed', 'why\nat a.js\nwhy'],
  ['', '<failure message="why"><![CDATA[Error: why &amp; <b>]]></failure>', 'failed', 'Error: why &amp; <b>'],
  ['', '<failure>\x1b[31mred\x1b[0m\0\r\nnext</failure>', 'failed', 'red\nnext'],
  ['', '<rerunFailure message="x"/><system-out><error/></system-out>', 'passed', undefined],
  ['', '<!-- <failure/> -->', 'passed', undefined],
])('a case with [%s] and [%j] has %s', async (attributes, body, outcome, message) => {
  const found = await oneCase(attributes, body);
  expect([found?.outcome, found?.message, found?.passedAfterRetry]).toEqual([outcome, message, false]);
});

test('a pass after a retry keeps the message of the failed attempt', async () => {
  const flaky =
    '<flakyFailure message="slow"><stackTrace>at X</stackTrace><system-out>log</system-out></flakyFailure>';
  expect(await oneCase('', flaky)).toMatchObject({
    outcome: 'passed',
    passedAfterRetry: true,
    message: 'slow\nat X',
  });
  expect(await oneCase('', `${flaky}<failure/>`)).toMatchObject({
    outcome: 'failed',
    passedAfterRetry: false,
  });
});

test('an error directly under a suite is no case', async () => {
  expect(await parse(inSuite('<error message="no database"/>'))).toMatchObject({
    cases: [],
    suiteErrors: [{ suite: { name: 's' }, outcome: 'errored', message: 'no database' }],
  });
});

test.each([
  ['1.5', 1.5],
  ['2,238', 2.238],
  ['1,234.56', 1234.56],
  ['1.234,56', 1234.56],
  [' 1 234,5 ', 1234.5],
  ['1.0E-3', 0.001],
  ['-3', 0],
  ['NaN', 0],
  ['1e999', 0],
  ['', 0],
])('the time "%s" is %d seconds', async (time, seconds) => {
  expect((await oneCase(`time="${time}"`))?.seconds).toBe(seconds);
});

describe('a report as it may be saved', () => {
  const body =
    '\n<testsuite name="s">\n<testcase name="größe"><failure>a\nb</failure></testcase>\n</testsuite>\n';
  const declared = (encoding: string) => `<?xml version="1.0" encoding="${encoding}"?>${body}`;
  test.each([
    ['with a BOM', `\uFEFF${declared('UTF-8')}`],
    ['with CRLF', body.replaceAll('\n', '\r\n')],
    ['in UTF-16LE', Buffer.from(`\uFEFF${declared('UTF-8')}`, 'utf16le')],
    ['in UTF-16BE', Buffer.from(`\uFEFF${declared('UTF-16')}`, 'utf16le').swap16()],
    ['in Latin-1', Buffer.from(declared('ISO-8859-1'), 'latin1')],
    ['in UTF-8 that claims to be UTF-16', declared('utf-16')],
    ['in other letter case', body.replaceAll('testcase', 'TestCase').replaceAll('name', 'Name')],
    ['with a DOCTYPE', `<!DOCTYPE testsuite SYSTEM "junit.dtd">${body}`],
  ])('reads the same %s', async (_title, content) => {
    expect(await parse(content)).toEqual(await parse(body));
  });
});

test.each([
  [inSuite('<testcase name="a/><testcase name="b"/>'), 'the attribute "name" holds a raw "<"'],
  [inSuite('<testcase name="a">'), '<testcase> is never closed'],
  [inSuite('</testcase>'), 'an end tag matches no open element'],
  [inSuite('') + inSuite(''), 'more follows the end of its root element'],
])('%s is malformed', async (content, cause) => {
  expect(await parse(content)).toMatchObject({ cases: [], damage: `is not well-formed XML: ${cause}` });
});

test.each([
  [' \n', /^is empty/],
  ['3 passed in 0.1s', /^is not XML/],
  ['<?xml version="1.0"?><tests', /^ends before its first XML element/],
  ['<coverage/>', /^is not a JUnit report: its root is <coverage>/],
  ['<?xml version="1.0" encoding="x-none"?><testsuite/>', /^declares the unknown encoding "x-none"/],
  ['<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>', /^declares XML entities/],
])('%j is refused', async (content, clause) => {
  await expect(parse(content)).rejects.toThrow(clause);
});

describe('limits', () => {
  function* endless(start: string, piece: string) {
    yield Buffer.from(start);
    for (const chunk = Buffer.from(piece.repeat(1000)); ; ) yield chunk;
  }

  test.each([
    ['', '<testsuite>', /^nests more than 100 elements deep/],
    ['<testsuite>', '<testcase/>', /^holds more than 1,000,000 cases/],
    [`<testsuite name="${'n'.repeat(100_000)}">`, '<testcase/>', /^holds more than 256 MB of test names/],
  ])('stop endless input %#', async (start, piece, clause) => {
    await expect(parseJunit(endless(start, piece))).rejects.toThrow(clause);
  });

  test('refuse a large file unread', async () => {
    const { root } = new Project().write({ 'big.xml': '' });
    truncateSync(join(root, 'big.xml'), MAX_REPORT_BYTES + 1);
    await expect(readJunit(root, 'big.xml')).rejects.toThrow(/^big\.xml is larger than 256 MB/);
  });
});

describe('for any report', () => {
  const ELEMENTS = { passed: 'system-out', failed: 'failure', errored: 'error', skipped: 'skipped' };
  const text = fc.string({ unit: fc.constantFrom(...'ab <>&"\'/]=é😀'), maxLength: 12 });
  const anyCases = fc.array(
    fc.record({
      name: text,
      classname: text,
      outcome: fc.constantFrom('passed', 'failed', 'errored', 'skipped'),
      seconds: fc.nat(1e6).map((ms) => ms / 1000),
    }),
    { maxLength: 8 },
  );
  const escaped = (raw: string) =>
    raw.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&#34;');
  const written = anyCases.map((cases) => {
    const elements = cases.map(
      ({ name, classname, outcome, seconds }) =>
        `<testcase name="${escaped(name)}" classname="${escaped(classname)}" time="${seconds}">` +
        `<${ELEMENTS[outcome]}>${escaped(name)}</${ELEMENTS[outcome]}></testcase>`,
    );
    return { cases, bytes: Buffer.from(`<testsuites>${inSuite(elements.join('\n'))}</testsuites>`) };
  });

  test('what was written is read, however it is split into chunks', async () => {
    const property = fc.asyncProperty(
      written,
      fc.integer({ min: 1, max: 40 }),
      async ({ cases, bytes }, size) => {
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
          bytes.subarray(index * size, (index + 1) * size),
        );
        const report = await parseJunit(chunks);
        expect(report.cases).toMatchObject(cases);
        expect(report).toEqual({ ...(await parse(bytes)), damage: undefined });
      },
    );
    await fc.assert(property, { seed: 3, numRuns: 200 });
  });

  test('a cut is noticed, and no case is read wrong', async () => {
    const property = fc.asyncProperty(written, fc.nat(), async ({ cases, bytes }, cut) => {
      const rootEnd = '<testsuites>'.length;
      const report = await parse(bytes.subarray(0, rootEnd + (cut % (bytes.length - rootEnd))));
      expect(report.damage).toMatch(/^is cut off inside </);
      expect(report.cases).toMatchObject(cases.slice(0, report.cases.length));
    });
    await fc.assert(property, { seed: 4, numRuns: 300 });
  });

  test('stray bytes give a report or a refusal, never a crash', async () => {
    const property = fc.asyncProperty(written, fc.nat(), fc.uint8Array(), async ({ bytes }, place, stray) => {
      const at = place % bytes.length;
      await parseJunit([bytes.subarray(0, at), stray, bytes.subarray(at)]).catch((error) =>
        expect(error).toBeInstanceOf(Refusal),
      );
    });
    await fc.assert(property, { seed: 5, numRuns: 300 });
  });
});
