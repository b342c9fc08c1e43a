// https://pkg.go.dev/golang.org/x/tools/cover
import { sumOf } from '../../model/collections.ts';
import { Refusal } from '../report-error.ts';
import { CoverageReport, checkLineCount } from './report.ts';

/** `path:line.column,line.column statements hits`. The match is the place alone. */
const BLOCK = /^(.+):(\d+)\.\d+,(\d+)\.\d+(?= (\d+) (\d+)$)/;

interface Block {
  path: string;
  first: number;
  last: number;
  statements: number;
  isHit: boolean;
}

export function parseGoProfile(rows: Iterable<string>): CoverageReport {
  const blocks = readBlocks(rows);
  // A few bytes can name billions of lines, so they are counted before any is noted.
  checkLineCount(sumOf(blocks, ({ first, last }) => Math.max(last - first + 1, 0)));
  const report = new CoverageReport('go');
  for (const { path, first, last, isHit } of blocks) {
    const lines = report.linesOf(path);
    for (let line = first; line <= last; line++) report.note(lines, line, isHit);
  }
  report.statements = {
    covered: sumOf(blocks, ({ statements, isHit }) => (isHit ? statements : 0)),
    total: sumOf(blocks, ({ statements }) => statements),
  };
  return report;
}

/** With -coverpkg, every package's tests list every block. It is hit if any of them hit it. */
function readBlocks(rows: Iterable<string>): Block[] {
  const blocks = new Map<string, Block>();
  for (const row of rows) {
    // Profiles are often joined with `cat`.
    if (/^mode:/i.test(row)) continue;
    const [place, path = '', first, last, statements, hits] = BLOCK.exec(row) ?? [];
    if (!place) throw new Refusal(`has the broken block "${row.slice(0, 80)}". Write it again.`);
    const isHit = Number(hits) > 0 || blocks.get(place)?.isHit === true;
    blocks.set(place, {
      path,
      first: Number(first),
      last: Number(last),
      statements: Number(statements),
      isHit,
    });
  }
  return [...blocks.values()];
}
