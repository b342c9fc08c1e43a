// Cobertura's and JaCoCo's reports.
import { childOf } from '../../model/paths.ts';
import { Refusal } from '../report-error.ts';
import { readXml } from '../xml.ts';
import { type CoverageFormat, CoverageReport, type Lines } from './report.ts';

const FORMATS = new Map<string, CoverageFormat>([
  ['coverage', 'cobertura'],
  ['report', 'jacoco'],
]);

export async function parseCoverageXml(chunks: AsyncIterable<Uint8Array>): Promise<CoverageReport> {
  let report!: CoverageReport;
  let lines: Lines = new Map();
  let folder = '';
  const open: string[] = [];
  const damage = await readXml(chunks, {
    open(name, attributes) {
      const format = FORMATS.get(name);
      if (open.length === 0 && !format)
        throw new Refusal(`is XML with the root <${name.slice(0, 40)}>, and no Cobertura or JaCoCo report.`);
      if (open.length === 0) report = new CoverageReport(format as CoverageFormat);
      const [grandparent, parent] = [open.at(-2), open.at(-1)];
      open.push(name);
      if (name === 'project' && open.length === 2)
        throw new Refusal("is Clover's format. Have the tool write lcov or Cobertura.");
      if (name === 'source') report.roots.push('');
      else if (name === 'package') folder = attributes.name ?? '';
      else if (name === 'sourcefile') lines = report.linesOf(childOf(folder, attributes.name ?? ''));
      else if (name === 'class' && report.format === 'cobertura')
        lines = report.linesOf(attributes.filename ?? '');
      else if (name === 'line' && parent === 'sourcefile')
        report.note(lines, Number(attributes.nr), Number(attributes.ci) > 0);
      // Those under a method are copies.
      else if (name === 'line' && grandparent === 'class')
        report.note(lines, Number(attributes.number), Number(attributes.hits) > 0);
    },
    text(text) {
      if (open.at(-1) === 'source') report.roots.push(report.roots.pop() + text);
    },
    close: () => open.pop(),
  });
  if (damage) throw new Refusal(`${damage}. Write it again.`);
  return report;
}
