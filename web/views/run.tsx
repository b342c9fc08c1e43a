import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { groupBy } from '../../src/model/collections.ts';
import type { RunSelection } from '../../src/model/run-selection.ts';
import { describeShadow, MISS_REASONS } from '../../src/model/shadow.ts';
import { describeVerdicts } from '../../src/model/triage.ts';
import { counted, grouped, headlineOf, listed } from '../../src/model/wording.ts';
import type { RunView } from '../../src/operations/history/run-view.ts';
import type { VerdictEntry } from '../../src/operations/triage/report.ts';
import { useProject } from '../api.ts';
import { moment, seconds } from '../format.ts';
import { Badge, Card, leaveFocusInCard, Page, Stats, TestLink, VerdictBadge } from '../parts/basics.tsx';
import { RunResult, RunsTable } from '../parts/runs-table.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { Table } from '../parts/table.tsx';

const FIRST_SHOWN = { causes: 8, verdicts: 3, tests: 15 };

export function Run({ id }: { id: string }): JSX.Element {
  const request = useProject<RunView>(`/test-runs/${id}`);
  const run = request.answer?.run;
  const facts = run && [
    run.branch,
    run.commit?.slice(0, 10),
    run.variant,
    run.shard && `shard ${run.shard}`,
    moment(run.started_at),
  ];
  return (
    <Page
      title={`Run #${id}`}
      note={
        run && (
          <>
            <RunResult run={run} /> {facts?.filter(Boolean).join(' · ')}
          </>
        )
      }
    >
      <Loaded request={request}>
        {(view) => (
          <>
            <Stats
              items={[
                [
                  'Passed',
                  grouped(view.run.counts.passed),
                  `${grouped(view.run.counts.skipped)} skipped themselves`,
                ],
                [
                  'Failed',
                  grouped(view.run.counts.failed),
                  view.legs.length > 1 ? 'In this variant' : undefined,
                ],
                ['Test time', seconds(view.run.time_s)],
                ['Test time saved', view.run.time_saved_s ? seconds(view.run.time_saved_s) : '–'],
              ]}
            />
            {view.legs.length > 1 && (
              <Card title="Variants" note={`Of CI run ${view.run.ci_run_id}`}>
                <RunsTable runs={view.legs} />
              </Card>
            )}
            {view.cause_count + view.problems.length > 0 && <Failures view={view} />}
            {(view.shadow || view.misses.length > 0) && <Shadow view={view} />}
            <Card title={view.selection?.is_shadow ? 'What would have been selected' : 'What was selected'}>
              {view.selection ? (
                <Selection selection={view.selection} />
              ) : (
                <Empty command="thresher run">
                  These results came with no selection. To select and to keep the reasons:
                </Empty>
              )}
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Failures({
  view: { causes, cause_count, verdict_counts, problems },
}: {
  view: RunView;
}): JSX.Element {
  const [shown, more] = useFirst(causes, FIRST_SHOWN.causes);
  return (
    <Card title="Failures by cause" note={describeVerdicts(verdict_counts)}>
      {problems.map(({ variant, message }) => (
        <p key={variant + message} class="problem">
          {variant && `${variant}: `}
          {message}
        </p>
      ))}
      {shown.map((cause) => (
        <Cause key={cause.signature} cause={cause} />
      ))}
      {more}
      {!more && cause_count > causes.length && (
        <p class="note">And {counted(cause_count - causes.length, 'more cause')}.</p>
      )}
    </Card>
  );
}

function Cause({
  cause: { signature, message, test_count, verdicts },
}: {
  cause: RunView['causes'][number];
}): JSX.Element {
  const tests = [...groupBy(verdicts, ({ test, verdict }) => `${verdict} ${test}`).values()];
  const [shown, more] = useFirst(tests, FIRST_SHOWN.verdicts);
  return (
    <div class="cause">
      <details>
        <summary>
          <span class="mono">{headlineOf(message ?? signature) || 'No message'}</span>{' '}
          <span class="note">{counted(test_count, 'test')}</span>
        </summary>
        <pre>{message ?? 'The report gave no message.'}</pre>
      </details>
      <ul class="rows">
        {shown.map((entries) => {
          const { test, verdict, confidence, reasons, quarantined } = entries[0] as VerdictEntry;
          const variants = entries.flatMap(({ variant }) => variant || []);
          return (
            <li key={verdict + test}>
              <VerdictBadge verdict={verdict} />
              <div>
                <TestLink test={test} /> {quarantined && <Badge tone="warn">In quarantine</Badge>}
                <p class="note">
                  With {confidence} confidence{variants.length > 0 && `, in ${listed(variants)}`}:{' '}
                  {reasons.join('; ')}.
                </p>
              </div>
            </li>
          );
        })}
      </ul>
      {more}
    </div>
  );
}

function Shadow({ view: { shadow, misses } }: { view: RunView }): JSX.Element {
  return (
    <Card title="Shadow run" note={misses.length > 0 ? `${grouped(misses.length)} missed` : 'None missed'}>
      {shadow && <p>Every test ran, and {describeShadow(shadow)}.</p>}
      <ul class="rows">
        {misses.map(({ test, cause, rule, variant }) => (
          <li key={variant + test}>
            <Badge tone="bad">Missed</Badge>
            <div>
              <TestLink test={test} />
              <p class="note">
                {variant ? `In ${variant}, ` : 'Left out: '}
                {MISS_REASONS[cause]}.{rule && ' This rule in .thresher.toml would select it:'}
              </p>
              {rule && <pre>{rule}</pre>}
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Selection({
  selection: { mode, reason, changed_files, tests, test_count },
}: {
  selection: RunSelection;
}): JSX.Element {
  const [shown, more] = useFirst(tests, FIRST_SHOWN.tests);
  if (mode === 'full') return <p>Every test, because {reason}.</p>;
  return (
    <>
      <p>{reason.replace(/^./, (first) => first.toUpperCase())}.</p>
      {changed_files.length > 0 && (
        <p class="note">
          Changed: <span class="mono">{listed(changed_files, 20)}</span>
        </p>
      )}
      {shown.length > 0 && (
        <Table
          rows={shown}
          columns={[
            {
              title: 'Test, the riskiest first',
              kind: 'main',
              cell: ({ test }) => <span class="mono">{test}</span>,
            },
            { title: 'Why', kind: 'main', cell: (entry) => entry.reason },
          ]}
        />
      )}
      {more ||
        (test_count > tests.length && (
          <p class="note">And {grouped(test_count - tests.length)} more, whose reasons are not kept.</p>
        ))}
    </>
  );
}

/** The first few, and a button for the others. */
function useFirst<Item>(items: readonly Item[], count: number): [readonly Item[], JSX.Element | false] {
  const [isOpen, setOpen] = useState(false);
  if (isOpen || items.length <= count) return [items, false];
  const more = (
    <button
      type="button"
      class="more"
      onClick={() => {
        leaveFocusInCard();
        setOpen(true);
      }}
    >
      Show {grouped(items.length - count)} more
    </button>
  );
  return [items.slice(0, count), more];
}
