import { styleText } from 'node:util';
import { redact } from '../system/secrets.ts';

type Stream = NodeJS.WriteStream;
export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow';

/** Names, paths and messages come from outside: no escape sequence or line break in them may act. */
export function inert(text: string): string {
  return text.replace(/\p{Cc}/gu, (character) =>
    JSON.stringify(character)
      .slice(1, -1)
      .replace(/^\p{Cc}$/u, '?'),
  );
}

/** Colours text for a terminal, and leaves it plain for a pipe or under NO_COLOR. */
export function paint(style: Style, text: string, stream: Stream = process.stdout): string {
  const isColoured = stream.isTTY && stream.hasColors();
  return isColoured ? styleText(style, text, { validateStream: false }) : text;
}

/** A result, on stdout. */
export function print(...lines: string[]): void {
  clearProgress();
  process.stdout.write(`${lines.join('\n')}\n`);
}

let hasPrintedJson = false;

/** Only the first call prints, since a second value would make stdout no JSON. */
export function printJson(value: unknown): void {
  if (!hasPrintedJson) print(JSON.stringify(value, null, 2));
  hasPrintedJson = true;
}

/** A summary or a warning, on stderr. */
export function tell(message: string, style?: Style): void {
  clearProgress();
  // GitHub's runner takes `##[` for a command anywhere in a line.
  const plain = inert(redact(message)).replaceAll('##[', '## [');
  const text = style ? paint(style, plain, process.stderr) : plain;
  process.stderr.write(`${paint('dim', 'thresher:', process.stderr)} ${text}\n`);
}

export function warn(warnings: readonly string[]): void {
  for (const warning of warnings) tell(warning, 'yellow');
}

let isProgressShown = false;

/** One line that the next output replaces. Only a terminal gets it. */
export function showProgress(message: string): void {
  if (!process.stderr.isTTY) return;
  const line = inert(`thresher: ${message}`).slice(0, process.stderr.columns - 1 || undefined);
  process.stderr.write(`\r\x1b[K${paint('dim', line, process.stderr)}`);
  isProgressShown = true;
}

function clearProgress(): void {
  if (isProgressShown) process.stderr.write('\r\x1b[K');
  isProgressShown = false;
}
