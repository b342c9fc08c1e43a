import type { ComponentChildren, JSX } from 'preact';
import { hrefWith, usePlace } from '../place.ts';

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** `main` takes the room that is left. */
  kind?: 'main' | 'number';
  /** A phone leaves it out. */
  isMinor?: boolean;
  sort?: { href: string; direction?: 'ascending' | 'descending' };
}

export function Table<Row>({ columns, rows }: { columns: Column<Row>[]; rows: readonly Row[] }): JSX.Element {
  const classOf = ({ kind, isMinor }: Column<Row>): string => `${kind ?? ''} ${isMinor ? 'minor' : ''}`;
  return (
    <table>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column.title} scope="col" class={classOf(column)} aria-sort={column.sort?.direction}>
              {column.sort ? <a href={column.sort.href}>{column.title}</a> : column.title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, at) => (
          <tr key={at}>
            {columns.map((column) => (
              <td key={column.title} class={classOf(column)}>
                {column.cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Pager({ next }: { next: string | null }): JSX.Element | null {
  const { cursor } = usePlace().params;
  if (!cursor && next === null) return null;
  return (
    <nav class="pager" aria-label="Pages">
      {cursor && <a href={hrefWith({})}>First page</a>}
      {next !== null && (
        <a href={hrefWith({ cursor: next })} onClick={() => scrollTo(0, 0)}>
          Next page
        </a>
      )}
    </nav>
  );
}
