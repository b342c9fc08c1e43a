import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { grouped, headlineOf } from '../../src/model/wording.ts';
import type { FlakyTest } from '../../src/operations/flaky/list.ts';
import type { Quarantined } from '../../src/operations/flaky/quarantine.ts';
import { send, useFiltered, useProject, useProjectPath } from '../api.ts';
import { percent } from '../format.ts';
import { Badge, Card, Page, TestLink, When } from '../parts/basics.tsx';
import { Form, useMayManage } from '../parts/form.tsx';
import { Quarantine } from '../parts/quarantine.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { type Column, Pager, Table } from '../parts/table.tsx';
import { usePlace } from '../place.ts';

const RULES = {
  quarantine_after: 'Quarantine after this many flakes on the default branch',
  quarantine_days: 'Days that such a quarantine lasts',
  release_after: 'Release after this many passes in a row',
  repeat_new: 'Repeat a new or edited test this many times',
};

export function Flaky(): JSX.Element {
  const flaky = useFiltered<{ tests: FlakyTest[]; next_cursor: string | null }>('/tests/flaky', {
    cursor: usePlace().params.cursor,
    limit: '50',
  });
  const quarantine = useProject<{ tests: Quarantined[] }>('/tests/quarantine', { limit: '1000' });
  const held = new Map(quarantine.answer?.tests.map((entry) => [entry.test, entry]));
  const standing: Column<{ test: string }> = {
    title: 'Quarantine',
    cell: ({ test }) =>
      quarantine.answer && (
        <Quarantine key={test} test={test} entry={held.get(test)} onChange={quarantine.reload} />
      ),
  };
  return (
    <Page title="Flaky tests" note={!useMayManage() && 'Changes need a token with manage access.'}>
      <Card title="By the runs that they broke">
        <Loaded request={flaky}>
          {({ tests, next_cursor }) =>
            tests.length === 0 ? (
              <Empty command="thresher flaky detect" isFiltered>
                No test is known to have flaked. This looks for some:
              </Empty>
            ) : (
              <>
                <Table<FlakyTest>
                  rows={tests}
                  columns={[
                    { title: 'Test', kind: 'main', cell: (test) => <Named test={test} /> },
                    { title: 'Broke', kind: 'number', cell: ({ broken_runs }) => grouped(broken_runs) },
                    {
                      title: 'Flake rate',
                      kind: 'number',
                      isMinor: true,
                      cell: ({ flakes, runs }) => percent(Math.min(flakes, runs), runs),
                    },
                    {
                      title: 'Last seen',
                      kind: 'number',
                      isMinor: true,
                      cell: ({ last_seen }) => <When time={last_seen} />,
                    },
                    standing,
                  ]}
                />
                <Pager next={next_cursor} />
              </>
            )
          }
        </Loaded>
      </Card>
      <Card title="In quarantine" note="For every branch, the next to expire first">
        <Loaded request={quarantine}>
          {({ tests }) =>
            tests.length === 0 ? (
              <Empty command="thresher quarantine add TEST --ticket ID">No test is in quarantine.</Empty>
            ) : (
              <Table<Quarantined>
                rows={tests}
                columns={[
                  {
                    title: 'Test',
                    kind: 'main',
                    cell: ({ test, reason }) => (
                      <>
                        <TestLink test={test} />
                        <p class="note">{reason}</p>
                      </>
                    ),
                  },
                  {
                    title: 'Passes in a row',
                    kind: 'number',
                    isMinor: true,
                    cell: ({ passes }) => grouped(passes),
                  },
                  standing,
                ]}
              />
            )
          }
        </Loaded>
      </Card>
      <Policy onChange={quarantine.reload} />
    </Page>
  );
}

function Named({ test: { test, signatures, detected } }: { test: FlakyTest }): JSX.Element {
  return (
    <>
      <TestLink test={test} />{' '}
      {detected?.kind === 'order_dependent' && <Badge tone="quiet">Depends on order</Badge>}
      <p class="note">{headlineOf(signatures[0] ?? '')}</p>
    </>
  );
}

function Policy({ onChange }: { onChange(): void }): JSX.Element {
  const [isSaved, setSaved] = useState(false);
  const mayManage = useMayManage();
  const path = `${useProjectPath()}/tests/flaky-policy`;
  const save = async (fields: Record<string, string>): Promise<void> => {
    await send(
      'PUT',
      path,
      Object.fromEntries(Object.entries(fields).map(([name, text]) => [name, Number(text)])),
    );
    setSaved(true);
    onChange();
  };
  return (
    <Card title="Policy" note="0 turns a rule off. A [flaky] table in .thresher.toml goes before these.">
      <Loaded request={useProject<Record<string, number>>('/tests/flaky-policy')}>
        {(policy) => (
          <Form label="The policy's rules" save={save}>
            {Object.entries(RULES).map(([name, label]) => (
              <label key={name}>
                {label}
                <input
                  name={name}
                  type="number"
                  required
                  min={name === 'quarantine_days' ? 1 : 0}
                  defaultValue={policy[name]}
                  disabled={!mayManage}
                  onInput={() => setSaved(false)}
                />
              </label>
            ))}
            {mayManage && (
              <div class="whole actions">
                <button type="submit" class="primary">
                  Save the policy
                </button>
                <span class="note" role="status">
                  {isSaved && 'Saved.'}
                </span>
              </div>
            )}
          </Form>
        )}
      </Loaded>
    </Card>
  );
}
