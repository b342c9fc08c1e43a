import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { RunEntry } from '../../src/operations/history/history.ts';
import { useFiltered, useProject } from '../api.ts';
import { Page } from '../parts/basics.tsx';
import { RunsTable } from '../parts/runs-table.tsx';
import { Empty, Loaded, NoRuns } from '../parts/states.tsx';
import { Pager } from '../parts/table.tsx';
import { hrefOf, usePlace } from '../place.ts';

interface Answer {
  runs: RunEntry[];
  next_cursor: string | null;
}

export function Runs(): JSX.Element {
  const { cursor, ci_run_id } = usePlace().params;
  return <Page title="Runs">{ci_run_id ? <CiRun id={ci_run_id} /> : <Listing cursor={cursor} />}</Page>;
}

function Listing({ cursor }: { cursor?: string }): JSX.Element {
  return (
    <Loaded request={useFiltered<Answer>('/test-runs', { cursor, limit: '50' })}>
      {({ runs, next_cursor }) =>
        runs.length === 0 ? (
          <NoRuns />
        ) : (
          <div class="card">
            <RunsTable runs={runs} />
            <Pager next={next_cursor} />
          </div>
        )
      }
    </Loaded>
  );
}

/** A comment knows only its CI run, and leads here. A leg that failed goes before those that passed. */
function CiRun({ id }: { id: string }): JSX.Element {
  const request = useProject<Answer>('/test-runs', {
    ci_run_id: id,
    from: new Date(0).toISOString(),
    limit: '1000',
  });
  const runs = request.answer?.runs ?? [];
  const standing = runs.filter(
    (run) => run === runs.find(({ variant, shard }) => variant === run.variant && shard === run.shard),
  );
  const latest = (standing.find(({ counts, unfinished }) => counts.failed > 0 || unfinished) ?? runs[0])
    ?.run_id;
  useEffect(() => {
    if (latest !== undefined) location.replace(hrefOf(`/runs/${latest}`));
  }, [latest]);
  return (
    <Loaded request={request}>
      {() =>
        latest === undefined && (
          <Empty>CI run {id} has stored no results. They may still be on their way.</Empty>
        )
      }
    </Loaded>
  );
}
