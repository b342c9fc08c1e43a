import { stripVTControlCharacters } from 'node:util';
import type { Outcome } from '../../model/result.ts';
import { grouped } from '../../model/wording.ts';
import { NotJunit, Refusal } from '../report-error.ts';
import { readXml, type XmlHandler } from '../xml.ts';
import type { JunitCase, JunitReport, JunitSuite } from './report.ts';

const MAX_CASES = 1_000_000;
/** Each ID repeats its suites' names, so a small file could otherwise fill memory. */
const MAX_NAME_CHARACTERS = 256 * 1024 * 1024;
/** More than the store keeps, to leave room for colour codes and indentation. */
const MESSAGE_CHARACTERS = 16 * 1024;
const LONGEST_SECONDS = 1e9;

const OUTCOME_BY_ELEMENT = new Map<string, Outcome>([
  ['error', 'errored'],
  ['failure', 'failed'],
  ['skipped', 'skipped'],
  ['flakyfailure', 'passed'],
  ['flakyerror', 'passed'],
]);
/** Where a case holds several, the gravest decides. */
const GRAVITY: Record<Outcome, number> = { passed: 0, skipped: 1, failed: 2, errored: 3 };
const SKIPPED_STATUS = /^\s*(?:disabled|notrun|skipped)\s*$/i;

type Attributes = Record<string, string>;

/** An open element, with what it inherits from those around it. */
interface Frame {
  suite?: JunitSuite;
  namesLength: number;
  /** Set on the element that is the case, and not on those inside it. */
  testCase?: JunitCase;
  /** Collects the text of the failure or skip that this element is, or is in. */
  note?: { summary: string; body: string };
  finish?: () => void;
}

/** Throws a `Refusal` for what is no JUnit report or is beyond the limits. */
export async function parseJunit(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<JunitReport> {
  const report: JunitReport = { title: '', cases: [], suiteErrors: [] };
  const damage = await readXml(chunks, collectInto(report));
  return damage ? { ...report, damage } : report;
}

function collectInto(report: JunitReport): XmlHandler {
  const frames: Frame[] = [];
  let nameCharacters = 0;

  function add(list: JunitCase[], testCase: JunitCase, { namesLength }: Frame): void {
    list.push(testCase);
    nameCharacters += namesLength + testCase.name.length + testCase.classname.length;
    if (report.cases.length + report.suiteErrors.length > MAX_CASES) {
      throw new Refusal(`holds more than ${grouped(MAX_CASES)} cases. Split it into several reports.`);
    }
    if (nameCharacters > MAX_NAME_CHARACTERS) {
      throw new Refusal('holds more than 256 MB of test names. Split it into several reports.');
    }
  }

  function enter(name: string, attributes: Attributes, parent: Frame): Frame {
    const { suite, namesLength, testCase, note } = parent;
    if (name === 'testsuite') {
      const inner = toSuite(attributes, suite);
      return { suite: inner, namesLength: namesLength + inner.name.length + inner.hostname.length };
    }
    if (name === 'testcase') {
      const opened = toCase(attributes, suite);
      // Added at its end tag, since a case that is cut off may have lost its failure.
      return { suite, namesLength, testCase: opened, finish: () => add(report.cases, opened, parent) };
    }
    const outcome = OUTCOME_BY_ELEMENT.get(name);
    const isSuiteError = !testCase && (name === 'error' || name === 'failure') && isSuiteLevel();
    const subject = isSuiteError ? toCase({}, suite) : testCase;
    if (!outcome || !subject)
      return { suite, namesLength, note: name.startsWith('system-') ? undefined : note };

    const ownNote = { summary: (attributes.message ?? '').slice(0, MESSAGE_CHARACTERS), body: '' };
    const finish = (): void => {
      if (name === 'skipped' && attributes.type === 'todo') subject.isTodo = true;
      applyOutcome(subject, isSuiteError ? 'errored' : outcome, toMessage(ownNote));
      if (isSuiteError) add(report.suiteErrors, subject, parent);
    };
    return { suite, namesLength, note: ownNote, finish };
  }

  const names: string[] = [];
  const isSuiteLevel = (): boolean => names.at(-1) === 'testsuite' || names.at(-1) === 'testsuites';

  return {
    open(name, attributes) {
      if (frames.length === 0) {
        if (name !== 'testsuites' && name !== 'testsuite') {
          throw new NotJunit(
            `is not a JUnit report: its root is <${name.slice(0, 40)}>, not <testsuites> or <testsuite>. Give the file that the runner's JUnit reporter wrote.`,
          );
        }
        report.title = attributes.name ?? '';
      }
      frames.push(enter(name, attributes, frames.at(-1) ?? { namesLength: 0 }));
      names.push(name);
    },
    text(text) {
      const note = frames.at(-1)?.note;
      if (note) note.body += text.slice(0, MESSAGE_CHARACTERS - note.body.length);
    },
    close() {
      names.pop();
      frames.pop()?.finish?.();
    },
  };
}

function toSuite(attributes: Attributes, parent: JunitSuite | undefined): JunitSuite {
  return {
    name: plain(attributes.name),
    file: attributes.file ?? attributes.filepath ?? parent?.file ?? '',
    hostname: attributes.hostname ?? '',
    parent,
  };
}

function toCase(attributes: Attributes, suite: JunitSuite | undefined): JunitCase {
  return {
    suite,
    classname: plain(attributes.classname),
    name: plain(attributes.name),
    file: attributes.file ?? '',
    outcome: attributes.status && SKIPPED_STATUS.test(attributes.status) ? 'skipped' : 'passed',
    seconds: toSeconds(attributes.time ?? ''),
    passedAfterRetry: false,
    isTodo: false,
  };
}

/** `passed` stands for an attempt that failed before the one that passed. */
function applyOutcome(testCase: JunitCase, outcome: Outcome, message: string): void {
  if (GRAVITY[outcome] < GRAVITY[testCase.outcome]) return;
  if (outcome !== testCase.outcome || !testCase.message) testCase.message = message || undefined;
  testCase.outcome = outcome;
  testCase.passedAfterRetry = outcome === 'passed';
}

/** The summary comes first, so that it survives when the store cuts the message. */
function toMessage(note: { summary: string; body: string }): string {
  const summary = plain(note.summary).trim();
  const body = plain(note.body).trim();
  const isRepeated = body.split('\n', 1)[0]?.includes(summary) || body.startsWith(summary);
  return isRepeated ? body : `${summary}\n${body}`.trim();
}

function plain(text = ''): string {
  const uncoloured = text.includes('\x1b') ? stripVTControlCharacters(text).replaceAll('\x1b', '') : text;
  return uncoloured.includes('\r') ? uncoloured.replaceAll('\r\n', '\n') : uncoloured;
}

/** Java writes times by locale: `1,234.5`, `1.234,5` or `0,25`. The last mark is the decimal one. */
function toSeconds(time: string): number {
  if (/^\d{1,9}(?:\.\d+)?$/.test(time)) return Number(time);
  const digits = time.replace(/[\s']/g, '');
  const mark = Math.max(digits.lastIndexOf('.'), digits.lastIndexOf(','));
  const number =
    mark < 0 ? digits : `${digits.slice(0, mark).replace(/[.,]/g, '')}.${digits.slice(mark + 1)}`;
  const seconds = /^\+?[\d.]+(?:e[+-]?\d+)?$/i.test(number) ? Number(number) : 0;
  return seconds < LONGEST_SECONDS ? seconds : 0;
}
