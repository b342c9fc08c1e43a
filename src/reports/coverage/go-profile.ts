// https://pkg.go.dev/golang.org/x/tools/cover
import { sumOf } from '../../model/collections.ts';
import { Refusal } from '../report-error.ts';
import { CoverageReport } from './report.ts';

const BLOCK = /^(.+):(\d+)\.\d+,(\d+)\.\d+(?= (\d+) (\d+)$)/;

export function parseGoProfile(rows: Iterable<string>): CoverageReport {
  const report = new CoverageReport('go');
  // With -coverpkg, every package's tests list every block.
  const blocks = new Map<string, { statements: number; isHit: boolean }>();
  for (const row of rows) {
    // Profiles are often joined with `cat`.
    if (/^mode:/i.test(row)) continue;
    const [block, path = '', first, last, statements, hits] = BLOCK.exec(row) ?? [];
    if (!block) throw new Refusal(`has the broken block "${row.slice(0, 80)}". Write it again.`);
    const [known, isHit] = [blocks.get(block), Number(hits) > 0];
    if (known && (known.isHit || !isHit)) continue;
    blocks.set(block, { statements: Number(statements), isHit });
    const lines = report.linesOf(path);
    for (let line = Number(first); line <= Number(last); line++) report.note(lines, line, isHit);
  }
  report.statements = {
    covered: sumOf(blocks.values(), ({ statements, isHit }) => (isHit ? statements : 0)),
    total: sumOf(blocks.values(), ({ statements }) => statements),
  };
  return report;
}
