// The comment and the job summary: one text, with more or fewer rows.
import { groupBy, sumOf } from '../model/collections.ts';
import { describeCounts } from '../model/result.ts';
import { describeShadow, MISS_REASONS } from '../model/shadow.ts';
import { describeVerdicts } from '../model/triage.ts';
import { counted, duration, grouped } from '../model/wording.ts';
import type { Findings } from './findings.ts';
import type { Job } from './host.ts';
import { GAPS, type Leg, labelOf, type Selected } from './leg.ts';
import { code, folded, table } from './markdown.ts';

export interface Room {
  rows: number;
  bytes: number;
}

/** GitHub refuses a comment above 65,536 characters, and drops a summary above 1 MiB. */
export const COMMENT: Room = { rows: 20, bytes: 60_000 };
export const SUMMARY: Room = { rows: 500, bytes: 1_000_000 };

export interface Page {
  findings: Findings;
  job: Job;
  /** The findings are those of all jobs. */
  isRollup?: boolean;
  notes: readonly string[];
  runPage?: string;
}

export function renderPage(page: Page, { rows, bytes }: Room): string {
  const { findings, notes } = page;
  const sections = [
    `### thresher: ${headlineOf(findings)}`,
    ...failureSections(findings, rows),
    ...gapSections(findings, rows),
    ...shadowSections(findings, rows),
    ...selectionSections(findings, rows),
    ...notes,
    footerOf(page),
  ];
  const text = `${sections.join('\n\n')}\n`;
  return Buffer.byteLength(text) <= bytes || rows === 0 ? text : renderPage(page, { rows: rows >> 1, bytes });
}

export function headlineOf({ legs, counts, failures, verdictCounts, newFlakes, gaps }: Findings): string {
  const found = [
    failures.length > 0 ? describeVerdicts(verdictCounts) : [],
    newFlakes.length > 0 ? counted(newFlakes.length, 'new flaky test') : [],
    gaps.length > 0 ? 'some tests have no verdict' : [],
  ].flat();
  if (found.length > 0) return found.join(', ');
  const selections = legs.flatMap(({ selection }) => selection ?? []);
  const isCut = selections.some(({ left_out_count }) => left_out_count > 0);
  const cut = isCut ? ', and a budget left others out' : '';
  if (counts?.passed) return `${counted(counts.passed, 'test')} passed${cut}`;
  const [only] = selections;
  if (counts || !only) return `no test ran${cut}`;
  return only.mode === 'full' ? 'every test is selected' : `${shareOf(only)} selected${cut}`;
}

function failureSections({ legs, failures, newFlakes }: Findings, rows: number): string[] {
  const isMatrix = legs.length > 1;
  const tableOf = (shown: Findings['failures']): string =>
    table(
      ['Test', 'Verdict', 'Confidence', ...(isMatrix ? ['Jobs'] : []), 'Why'],
      shown
        .slice(0, rows)
        .map(({ test, verdict, confidence, quarantined, reason, legs: where }) => [
          code(test),
          `${verdict.replace('_', verdict === 'pre_existing' ? '-' : ' ')}${quarantined ? ', in quarantine' : ''}`,
          confidence,
          ...(isMatrix ? [where.length === legs.length ? 'all' : code(where.join(', '))] : []),
          code(reason),
        ]),
      rows,
      shown.length,
    );
  const isUrgent = ({ verdict }: Findings['failures'][number]): boolean =>
    verdict === 'new_regression' || verdict === 'unknown';
  const [urgent, others] = [failures.filter(isUrgent), failures.filter((failure) => !isUrgent(failure))];
  return [
    urgent.length > 0 ? tableOf(urgent) : [],
    newFlakes.length > 0
      ? table(
          ['New or edited, and flaky'],
          newFlakes.map((test) => [code(test)]),
          rows,
        )
      : [],
    others.length > 0 ? folded(counted(others.length, 'flaky or pre-existing failure'), tableOf(others)) : [],
  ].flat();
}

function gapSections({ gaps }: Findings, rows: number): string[] {
  const cells = gaps.map(({ leg, gap }) => [leg ? code(leg) : 'this run', GAPS[gap]]);
  return gaps.length > 0 ? [table(['Not every test has a verdict in', 'Because'], cells, rows)] : [];
}

function shadowSections({ shadow }: Findings, rows: number): string[] {
  if (!shadow) return [];
  const misses = shadow.misses.map(({ test, cause }) => [code(test), `${cause}: ${MISS_REASONS[cause]}`]);
  return [
    `**Shadow run:** ${describeShadow(shadow)}.`,
    ...(misses.length > 0 ? [table(['Missed', 'Cause'], misses, rows)] : []),
  ];
}

function selectionSections({ legs }: Findings, rows: number): string[] {
  const selections = legs.flatMap(({ selection }) => selection ?? []);
  const reasons = new Map(
    selections
      .flatMap(({ mode, tests }) => (mode === 'full' ? [] : tests))
      .map(({ test, reason }) => [test, reason]),
  );
  const leftOut = [...new Set(selections.flatMap(({ left_out }) => left_out))];
  const [selectedCount, leftOutCount] = [
    Math.max(reasons.size, ...selections.map(({ mode, test_count }) => (mode === 'full' ? 0 : test_count))),
    Math.max(leftOut.length, ...selections.map(({ left_out_count }) => left_out_count)),
  ];
  const savedS = timeSaved(legs);
  const saving = savedS > 0 ? `That saves about **${duration(savedS * 1000)}** of test time.` : [];
  return [
    legs.length > 1
      ? [legTable(legs, rows), saving].flat()
      : selections.map((one) => [sentenceOf(one), saving].flat().join(' ')),
    leftOutCount > 0
      ? [
          `**A budget left out ${grouped(leftOutCount)} of the selected tests or files.** Run them before you merge.`,
          folded(
            'What was left out',
            table(
              ['Test'],
              leftOut.map((test) => [code(test)]),
              rows,
              leftOutCount,
            ),
          ),
        ]
      : [],
    reasons.size > 0
      ? folded(
          'What was selected, riskiest first',
          table(
            ['Test', 'Why'],
            [...reasons].slice(0, rows).map((cells) => cells.map(code)),
            rows,
            selectedCount,
          ),
        )
      : [],
  ].flat();
}

function sentenceOf(selection: Selected): string {
  return selection.mode === 'full'
    ? `Every test is selected, because ${code(selection.reason)}.`
    : `Selected **${shareOf(selection)}**: ${code(selection.reason)}.`;
}

function legTable(legs: readonly Leg[], rows: number): string {
  const cells = legs
    .filter(({ selection, counts }) => selection ?? counts)
    .map((leg) => [
      code(labelOf(leg)),
      leg.counts ? describeCounts(leg.counts) || 'no test ran' : '',
      leg.selection ? shareOf(leg.selection) : '',
      leg.selection ? code(leg.selection.reason) : '',
    ]);
  return table(['Job', 'Results', 'Selected', 'Why'], cells, rows);
}

function shareOf({ selected, total, mode }: Selected): string {
  return total === 0 && mode === 'full' ? 'all' : `${grouped(selected)} of ${counted(total, 'test file')}`;
}

/** Each shard tells the saving of all of them. */
function timeSaved(legs: readonly Leg[]): number {
  const wholes = groupBy(legs, ({ slot, variant, directory, shard }) =>
    JSON.stringify([slot?.job, variant, directory, shard ? 0 : slot?.index]),
  );
  return sumOf(wholes.values(), (shards) =>
    Math.min(...shards.map(({ selection }) => selection?.time_saved_s ?? 0)),
  );
}

function footerOf({ findings: { legs }, job: { commit, url, slot }, isRollup, runPage }: Page): string {
  const scope = isRollup
    ? []
    : `job ${code(legs.map(labelOf).join(', '))}${slot.total > 1 ? `, which is only one of ${grouped(slot.total)}` : ''}`;
  return `<sub>${[commit ? `Commit ${code(commit.slice(0, 12))}` : [], scope, url ? `[CI run](${url})` : [], runPage ? `[Details](<${runPage}>)` : []].flat().join(' · ')}</sub>`;
}
