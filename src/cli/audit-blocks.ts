// What an audit's reports say to people.
import { counted, duration, grouped } from '../model/wording.ts';
import type { CommitReport } from '../operations/audit/commit-report.ts';
import type { FaultReport, Miss } from '../operations/audit/fault-report.ts';
import type { Block } from './document.ts';

const MOST_TESTS_LISTED = 5;
const MOST_PATCH_LINES = 60;

export function faultBlocks(report: FaultReport): Block[] {
  const {
    faults,
    caught,
    missed,
    harmless,
    skipping,
    failing_tests: failing,
    order,
    left_out,
    seed,
  } = report;
  const row = (label: string, tally: FaultReport['skipping']): Record<string, string> => ({
    Faults: label,
    'Broke a test': grouped(tally.faults),
    Caught: grouped(tally.caught),
    Missed: grouped(tally.missed),
    'Recall at least': share(tally.recall_lower_bound_pct),
    'Test time skipped': share(tally.time_skipped_pct),
  });
  const kinds = report.kinds.filter((kind) => kind.faults > 0);
  const notes = [
    'The bound on recall has 95% confidence, for faults like these.',
    `Not counted: ${counted(harmless, 'fault')} that broke no test, and ${counted(left_out.length, 'test')} that failed without a fault.`,
    `--seed ${seed} plants the same faults again.`,
  ];
  return [
    ...report.misses.flatMap((miss) => missBlocks('Missed', miss)),
    ...(failing?.escapes ?? []).flatMap((miss) => missBlocks('Caught, but a skipped test fails too', miss)),
    { heading: 'Planted faults' },
    {
      rows: [
        row('all', report),
        row('whose run skipped something', skipping),
        ...kinds.map((kind) => row(kind.kind.replace('_', ' '), { ...kind, recall_lower_bound_pct: null })),
      ],
    },
    { text: notes.join(' ') },
    ...(order
      ? [
          {
            text: `In risk order, the median fault is caught within ${share(order.median_time_to_catch_pct)} of the suite's test time. A budget of ${share(order.budget_pct)} of it catches ${grouped(order.caught_in_budget)} of ${grouped(order.faults)}.`,
          },
        ]
      : []),
    ...(failing
      ? [
          {
            text: `Of ${counted(failing.total, 'failing test')}, ${grouped(failing.selected)} were selected (${share(failing.selected_pct)}).`,
          },
        ]
      : []),
    {
      text: `Caught ${grouped(caught)} of ${counted(faults, 'fault')}, skipping ${share(report.time_skipped_pct)} of the test time.`,
      style: missed > 0 ? 'red' : 'green',
    },
  ];
}

function missBlocks(title: string, { place, what, tests, patch, rule }: Miss): Block[] {
  const lines = patch.split('\n');
  const isLong = lines.length > MOST_PATCH_LINES;
  return [
    { heading: `${title}: ${place} ${what}` },
    testList(tests),
    { code: isLong ? lines.slice(0, MOST_PATCH_LINES).join('\n') : patch, language: 'diff' },
    ...(isLong ? [{ text: '--json has the whole patch.' }] : []),
    ...(rule
      ? [
          { text: 'To select these tests on such a change, add to .thresher.toml:' },
          { code: rule, language: 'toml' },
        ]
      : []),
  ];
}

export function commitBlocks(report: CommitReport): Block[] {
  const { source, replayed, not_run, missed } = report;
  const row = (label: string, savings: CommitReport['source']): Record<string, string> => ({
    Commits: label,
    Replayed: grouped(savings.commits),
    'Test time skipped': share(savings.time_skipped_pct),
    'With thresher': duration(savings.run_s * 1000),
    'Full runs': duration(savings.full_s * 1000),
    'Time saved': share(savings.time_saved_pct),
  });
  const costs = report.costs.map(({ kind, time_pct, example }) => ({
    'Tests ran for': kind,
    'Test time': share(time_pct),
    'Most of all where a test': example,
  }));
  const problems = not_run.map(({ commit, problem }) => `${commit.slice(0, 8)}: ${problem}`);
  return [
    ...replayed.flatMap(({ commit, subject, missed_tests }): Block[] =>
      missed_tests.length > 0
        ? [{ heading: `Missed: ${commit.slice(0, 8)} ${subject}` }, testList(missed_tests)]
        : [],
    ),
    ...(problems.length > 0 ? [{ heading: 'Commits that do not run here' }, firstOf(problems)] : []),
    { heading: 'Replayed commits' },
    { rows: [row('all', report), row('touching source', source)] },
    ...(costs.length > 0 ? [{ rows: costs }] : []),
    {
      text: `Over ${counted(report.commits, 'commit')}, skipped ${share(report.time_skipped_pct)} of the test time and saved ${share(report.time_saved_pct)} from start to end.`,
      style: missed > 0 ? 'red' : 'green',
    },
  ];
}

function testList(tests: Miss['tests']): Block {
  return firstOf(tests.map(({ test, cause }) => `${test}: ${cause}`));
}

function firstOf(items: readonly string[]): Block {
  const more = items.length - MOST_TESTS_LISTED;
  return {
    items: [...items.slice(0, MOST_TESTS_LISTED), ...(more > 0 ? [`and ${grouped(more)} more`] : [])],
  };
}

function share(percent: number | null): string {
  return percent === null ? '–' : `${percent}%`;
}
