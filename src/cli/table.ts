import { inert, paint, type Style } from './terminal.ts';

/** Each cell under its heading. The `RESULT` cell takes the style. */
export interface Row {
  cells: Record<string, string>;
  style?: Style;
}

/** Leaves out a column that is empty in every row. */
export function table(rows: readonly Row[]): string {
  const columns = Object.keys(rows[0]?.cells ?? {})
    .filter((heading) => rows.some(({ cells }) => cells[heading]))
    .map((heading) => ({
      heading,
      width: rows.reduce(
        (widest, { cells }) => Math.max(widest, inert(cells[heading] ?? '').length),
        heading.length,
      ),
    }));
  const line = (textOf: (heading: string) => string, style?: Style): string =>
    columns
      .map(({ heading, width }) => {
        const text = inert(textOf(heading));
        return (style && heading === 'RESULT' ? paint(style, text) : text) + ' '.repeat(width - text.length);
      })
      .join('  ')
      .trimEnd();
  const head = line((heading) => heading);
  const body = rows.map(({ cells, style }) => line((heading) => cells[heading] ?? '', style));
  return [paint('dim', head), ...body].join('\n');
}

export function plainTable(rows: readonly Row['cells'][]): string {
  return table(rows.map((cells) => ({ cells })));
}
