import type { JSX } from 'preact';
import { grouped } from '../../src/model/wording.ts';
import type { RunEntry } from '../../src/operations/history/history.ts';
import { seconds } from '../format.ts';
import { Badge, RunLink, When } from './basics.tsx';
import { Table } from './table.tsx';

export function RunResult({ run: { counts, unfinished } }: { run: RunEntry }): JSX.Element {
  if (counts.failed > 0) return <Badge tone="bad">{grouped(counts.failed)} failed</Badge>;
  if (unfinished) return <Badge tone="warn">Unfinished</Badge>;
  return counts.passed > 0 ? <Badge tone="good">Passed</Badge> : <Badge tone="quiet">No test ran</Badge>;
}

export function RunsTable({ runs }: { runs: readonly RunEntry[] }): JSX.Element {
  return (
    <Table
      rows={runs}
      columns={[
        { title: 'Run', cell: ({ run_id }) => <RunLink id={run_id} /> },
        { title: 'Result', cell: (run) => <RunResult run={run} /> },
        {
          title: 'Branch',
          kind: 'main',
          cell: ({ branch, commit, variant, shard }) => (
            <>
              {branch ?? 'no branch'}{' '}
              <span class="note mono">
                {[commit?.slice(0, 7), variant, shard].filter(Boolean).join(' · ')}
              </span>
            </>
          ),
        },
        {
          title: 'Tests',
          kind: 'number',
          isMinor: true,
          cell: ({ counts }) => grouped(counts.passed + counts.failed),
        },
        { title: 'Test time', kind: 'number', isMinor: true, cell: ({ time_s }) => seconds(time_s) },
        {
          title: 'Saved',
          kind: 'number',
          isMinor: true,
          cell: ({ time_saved_s }) => (time_saved_s ? seconds(time_saved_s) : '–'),
        },
        { title: 'Started', kind: 'number', cell: ({ started_at }) => <When time={started_at} /> },
      ]}
    />
  );
}
