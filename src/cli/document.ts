// A report as blocks, which print for a terminal or as Markdown. Their text comes from outside and stays text.
import { plainTable, type Row } from './table.ts';
import { inert, paint, type Style } from './terminal.ts';

export type Block =
  | { heading: string }
  | { text: string; style?: Style }
  | { items: string[] }
  | { rows: Row['cells'][] }
  | { code: string; language: string };

export function forTerminal(blocks: readonly Block[]): string {
  return blocks
    .map((block) => {
      if ('heading' in block) return paint('bold', inert(block.heading));
      if ('text' in block) return block.style ? paint(block.style, inert(block.text)) : inert(block.text);
      if ('rows' in block) return plainTable(block.rows);
      const lines = 'items' in block ? block.items : linesOf(block.code);
      return lines.map((line) => `  ${line.split('\t').map(inert).join('\t')}`).join('\n');
    })
    .join('\n\n');
}

export function asMarkdown(blocks: readonly Block[]): string {
  const row = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  return blocks
    .map((block) => {
      if ('heading' in block) return `### ${plain(block.heading)}`;
      if ('text' in block) return block.style ? `**${plain(block.text)}**` : plain(block.text);
      if ('items' in block) return block.items.map((item) => `- ${plain(item)}`).join('\n');
      if ('code' in block) {
        const longest = (block.code.match(/`+/g) ?? []).reduce(
          (most, { length }) => Math.max(most, length),
          2,
        );
        const fence = '`'.repeat(longest + 1);
        return [fence + block.language, ...linesOf(block.code), fence].join('\n');
      }
      const headings = Object.keys(block.rows[0] ?? {});
      const body = block.rows.map((cells) => row(Object.values(cells).map(plain)));
      return [row(headings), row(headings.map(() => '---')), ...body].join('\n');
    })
    .join('\n\n');
}

function linesOf(code: string): string[] {
  return code.replace(/\r?\n$/, '').split(/\r?\n/);
}

/** A joiner after `@` keeps a host from notifying whoever has that name. */
function plain(text: string): string {
  return inert(text)
    .replace(/[\\`*[\]<>|&~#$]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replaceAll('@', '@\u2060');
}
