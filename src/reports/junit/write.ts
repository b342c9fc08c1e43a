import { escapeUTF8 } from 'entities';
import { countOutcomes, nameInId, type TestResult } from '../../model/result.ts';
import { toSeconds } from '../../model/wording.ts';
import { writeAtomically } from '../../system/files.ts';

const ELEMENTS = { failed: 'failure', errored: 'error', skipped: 'skipped' };
/** No escape makes these legal in XML 1.0. */
const ILLEGAL = /[^\t\n\r -\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

export function writeJunit(path: string, results: readonly TestResult[]): void {
  const { failed, skipped } = countOutcomes(results);
  const lines = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuite name="thresher" tests="${results.length}" failures="${failed}" skipped="${skipped}">`,
    ...results.map(toCase),
    '</testsuite>',
  ];
  writeAtomically(path, `${lines.join('\n')}\n`);
}

function toCase({ id, file = '', outcome, durationMs, message = '' }: TestResult): string {
  const name = (file && nameInId(id, file)) || id;
  const place = `classname="${toXml(file)}" name="${toXml(name)}"${file && ` file="${toXml(file)}"`}`;
  // GitLab shows an element's text, and not its `message`.
  const ending = outcome === 'passed' ? '' : `<${ELEMENTS[outcome]}>${toXml(message)}</${ELEMENTS[outcome]}>`;
  return `  <testcase ${place} time="${toSeconds(durationMs)}">${ending}</testcase>`;
}

function toXml(text: string): string {
  return escapeUTF8(text.replace(ILLEGAL, '\uFFFD'));
}
