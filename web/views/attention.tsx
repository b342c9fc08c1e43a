// What to look at first, the most pressing at the top.
import type { ComponentChildren, JSX } from 'preact';
import { MISS_REASONS } from '../../src/model/shadow.ts';
import { DAY_MS } from '../../src/model/triage.ts';
import { counted, headlineOf } from '../../src/model/wording.ts';
import type { Quarantined } from '../../src/operations/flaky/quarantine.ts';
import type { Overview } from '../../src/operations/history/overview.ts';
import type { RecallReport } from '../../src/operations/history/recall.ts';
import type { RunView } from '../../src/operations/history/run-view.ts';
import { useFiltered, useProject } from '../api.ts';
import { fromNow } from '../format.ts';
import { Badge, Card, RunLink, TestLink, type Tone } from '../parts/basics.tsx';
import { Loaded } from '../parts/states.tsx';

const MOST_OF_A_KIND = 3;
const SOON_MS = 3 * DAY_MS;

export function Attention({ overview: { health, most_flaky: flaky } }: { overview: Overview }): JSX.Element {
  const recall = useFiltered<RecallReport>('/recall', { limit: `${MOST_OF_A_KIND}` });
  const quarantine = useProject<{ tests: Quarantined[] }>('/tests/quarantine', { limit: '1000' });
  const red = health?.is_green === false ? health : undefined;
  return (
    <Card title="Needs attention">
      <Loaded request={recall}>
        {({ misses }) => (
          <Loaded request={quarantine}>
            {({ tests: held }) => {
              const expiring = held
                .filter(({ expires_at }) => Date.parse(expires_at) < Date.now() + SOON_MS)
                .slice(0, MOST_OF_A_KIND);
              if (!red && misses.length + expiring.length + flaky.length === 0)
                return <p class="note">Nothing is failing, missed, flaky or about to leave quarantine.</p>;
              return (
                <ul class="rows">
                  {red && <Failing runId={red.last_run_id} />}
                  {misses.map(({ test, cause, run_id }) => (
                    <Item key={`${run_id} ${test}`} tone="bad" label="Missed" test={test}>
                      The selection left it out in <RunLink id={run_id} />: {MISS_REASONS[cause]}.
                    </Item>
                  ))}
                  {flaky.map(({ test, broken_runs }) => (
                    <Item key={test} tone="accent" label="Flaky" test={test}>
                      It broke {counted(broken_runs, 'run')}, and is not in quarantine.
                    </Item>
                  ))}
                  {expiring.map(({ test, expires_at }) => (
                    <Item key={test} tone="warn" label="Expiring" test={test}>
                      Its quarantine ends {fromNow(expires_at)}.
                    </Item>
                  ))}
                </ul>
              );
            }}
          </Loaded>
        )}
      </Loaded>
    </Card>
  );
}

/** Until the run is read, and where it cannot be, one line points at it. */
function Failing({ runId }: { runId: number }): JSX.Element {
  const { answer, isLoading } = useProject<RunView>(`/test-runs/${runId}`);
  const causes = answer?.causes.slice(0, MOST_OF_A_KIND) ?? [];
  if (causes.length === 0)
    return (
      <li aria-busy={isLoading}>
        <Badge tone="bad">Failing</Badge>
        <div>
          <RunLink id={runId} /> {answer?.problems[0]?.message}
        </div>
      </li>
    );
  return (
    <>
      {causes.map(({ signature, message, test_count, verdicts: [first] }) => (
        <Item key={signature} tone="bad" label="Failing" test={first?.test ?? ''}>
          {test_count > 1 ? `With ${counted(test_count - 1, 'more test')} in ` : 'In '}
          <RunLink id={runId} />
          {message && `: ${headlineOf(message)}`}
        </Item>
      ))}
    </>
  );
}

function Item({
  tone,
  label,
  test,
  children,
}: {
  tone: Tone;
  label: string;
  test: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <li>
      <Badge tone={tone}>{label}</Badge>
      <div>
        <TestLink test={test} />
        <p class="note">{children}</p>
      </div>
    </li>
  );
}
