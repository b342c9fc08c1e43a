// How verdicts look in a terminal.
import { groupBy } from '../model/collections.ts';
import { describeVerdicts, VERDICTS, type Verdict } from '../model/triage.ts';
import { counted, grouped, headlineOf, listed } from '../model/wording.ts';
import type { TriageReport, VerdictEntry } from '../operations/triage/report.ts';
import { inert, paint, print, type Style, tell } from './terminal.ts';

const STYLES: Record<Verdict, Style> = {
  new_regression: 'red',
  unknown: 'yellow',
  flaky: 'dim',
  pre_existing: 'dim',
};
const MOST_TOLD = 10;
const MOST_CAUSES = 3;

/** All of them, with their evidence, on stdout. */
export function printVerdicts(report: TriageReport): void {
  const alike = groupBy(report.verdicts, ({ test, verdict }) => JSON.stringify([test, verdict]));
  const lines = [...alike.values()].flatMap((entries) => {
    const { test, verdict, confidence, reasons, signature } = entries[0] as VerdictEntry;
    const variants = entries.flatMap(({ variant }) => variant || []);
    const where = variants.length > 0 ? ` in ${listed(variants)}` : '';
    return [
      `${paint(STYLES[verdict], verdict.padEnd(14))}  ${confidence.padEnd(6)}  ${inert(test + where)}`,
      ...(signature ? [`    ${paint('dim', inert(headlineOf(signature)))}`] : []),
      ...reasons.map((reason) => `    ${inert(reason)}`),
    ];
  });
  if (lines.length > 0) print(lines.join('\n'));
}

/** The first few, each with the reason that decided, after a command that has other things to say. */
export function tellVerdicts(report: TriageReport): void {
  const { verdicts } = report;
  if (verdicts.length === 0) return;
  for (const { test, verdict, confidence, reasons, quarantined } of verdicts.slice(0, MOST_TOLD)) {
    tell(`failed: ${test}`, 'red');
    tell(
      `  ${verdict} (${confidence})${quarantined ? ', in quarantine' : ''}: ${reasons[0]}`,
      STYLES[verdict],
    );
  }
  if (verdicts.length > MOST_TOLD)
    tell(`  and ${grouped(verdicts.length - MOST_TOLD)} more, which \`thresher triage\` lists`, 'red');
  tellSummary(report);
}

export function tellSummary({ verdict_counts: counts, groups }: TriageReport): void {
  const total = VERDICTS.reduce((sum, verdict) => sum + counts[verdict], 0);
  if (total === 0) return void tell('No test failed.', 'green');
  for (const { signature, tests } of groups.slice(0, MOST_CAUSES))
    if (signature && tests.length > 1)
      tell(`${counted(tests.length, 'test')} fail with: ${headlineOf(signature)}`);
  tell(`${counted(total, 'failing test')}: ${describeVerdicts(counts)}.`, 'bold');
}
