// https://github.com/linux-test-project/lcov/blob/master/man/geninfo.1
import { Refusal } from '../report-error.ts';
import { CoverageReport } from './report.ts';

export function parseLcov(rows: Iterable<string>): CoverageReport {
  const report = new CoverageReport('lcov');
  let test = '';
  let path: string | undefined;
  for (const row of rows) {
    const colon = row.indexOf(':');
    const [key, value] = [(colon < 0 ? row : row.slice(0, colon)).toUpperCase(), row.slice(colon + 1).trim()];
    if (key === 'TN') test = value;
    else if (key === 'END_OF_RECORD') path = undefined;
    else if (key === 'SF') {
      path = value;
      report.linesOf(path);
    } else if (key === 'DA') {
      const [line = Number.NaN, hits = Number.NaN] = value.split(',', 2).map(Number.parseFloat);
      if (path === undefined || Number.isNaN(hits))
        throw new Refusal(`has the broken record "${row.slice(0, 80)}". Write it again.`);
      report.note(report.linesOf(path), line, hits > 0);
      if (test && hits > 0) report.filesOf(test).add(path);
    }
  }
  if (path !== undefined)
    throw new Refusal(`is cut off in the record of ${path.slice(0, 200)}. Write it again.`);
  return report;
}
