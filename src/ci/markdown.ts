// The Markdown that GitHub and GitLab share.
import { grouped } from '../model/wording.ts';
import { redact } from '../system/secrets.ts';

const LONGEST_CODE = 200;

/** For all text that a pull request can choose. In a code span nothing links, mentions, runs or ends a table's cell. */
export function code(text: string): string {
  const characters = [
    ...redact(text)
      .replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, ' ')
      .trim(),
  ];
  const kept =
    characters.length > LONGEST_CODE ? [...characters.slice(0, LONGEST_CODE - 1), '…'] : characters;
  // Parsers disagree on whether a backslash before an escaped bar undoes it.
  const inner = kept.join('').replaceAll('\\|', '\\ |') || ' ';
  const fence = '`'.repeat(Math.max(0, ...(inner.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${inner} ${fence}` : `${fence}${inner}${fence}`;
}

/** @param total how many rows there are, where not all are given */
export function table(
  head: readonly string[],
  rows: readonly string[][],
  most: number,
  total = rows.length,
): string {
  const shown = rows.slice(0, most);
  const lines = [head, head.map(() => '---'), ...shown].map(
    (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`,
  );
  return [...lines, ...(total > shown.length ? ['', `+${grouped(total - shown.length)} more`] : [])].join(
    '\n',
  );
}

export function folded(title: string, content: string): string {
  return `<details><summary>${title}</summary>\n\n${content}\n\n</details>`;
}
