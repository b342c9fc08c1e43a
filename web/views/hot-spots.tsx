import type { JSX } from 'preact';
import { counted, grouped } from '../../src/model/wording.ts';
import type { HotSpots as Answer } from '../../src/operations/history/hot-spots.ts';
import { useFiltered } from '../api.ts';
import { percent, seconds } from '../format.ts';
import { Card, Meter, Page, RunLink } from '../parts/basics.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { type Column, Table } from '../parts/table.tsx';

export function HotSpots(): JSX.Element {
  const request = useFiltered<Answer>('/hot-spots', { limit: '15' });
  const { answer } = request;
  return (
    <Page
      title="Hot spots"
      note={
        answer?.runs
          ? `${seconds(answer.time_s)} of selected tests, in the latest ${counted(answer.runs, 'run')}`
          : undefined
      }
    >
      <Loaded request={request}>
        {({ runs, time_s, files, kinds, riskiest }) =>
          runs === 0 ? (
            <Empty command="thresher run" isFiltered>
              No run with a selection is stored for these filters. After an edit:
            </Empty>
          ) : (
            <>
              <Card title="Files that force the most test time">
                {files.length > 0 ? (
                  <Table<Answer['files'][number]>
                    rows={files}
                    columns={[
                      {
                        title: 'Changed file',
                        kind: 'main',
                        cell: ({ file }) => <span class="mono">{file}</span>,
                      },
                      ...costColumns(time_s),
                    ]}
                  />
                ) : (
                  <Empty command="thresher run">
                    No changed file has selected a test yet. After an edit:
                  </Empty>
                )}
              </Card>
              {kinds.length > 0 && (
                <Card
                  title="Kinds of change that force the most"
                  note="thresher doctor says what keeps selections wide"
                >
                  <Table<Answer['kinds'][number]>
                    rows={kinds}
                    columns={[
                      {
                        title: 'Kind',
                        kind: 'main',
                        cell: ({ kind }) => kind.replace(/^./, (first) => first.toUpperCase()),
                      },
                      ...costColumns(time_s),
                    ]}
                  />
                </Card>
              )}
              <Card title="Riskiest files" note="By how often a change that had them broke a test">
                {riskiest.length > 0 ? (
                  <Table
                    rows={riskiest}
                    columns={[
                      {
                        title: 'Changed file',
                        kind: 'main',
                        cell: ({ file }) => <span class="mono">{file}</span>,
                      },
                      {
                        title: 'Broke a test',
                        kind: 'number',
                        cell: ({ regressions, changes }) =>
                          `${grouped(regressions)} of ${counted(changes, 'change')}`,
                      },
                      {
                        title: 'Latest',
                        kind: 'number',
                        cell: ({ last_run_id }) => <RunLink id={last_run_id} />,
                      },
                    ]}
                  />
                ) : (
                  <Empty command="thresher risk train && thresher risk">
                    No change here has caused a regression. To rank a change's files by their git history:
                  </Empty>
                )}
              </Card>
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function costColumns(total: number): Column<{ time_s: number; runs: number }>[] {
  return [
    { title: 'Runs', kind: 'number', isMinor: true, cell: ({ runs }) => grouped(runs) },
    { title: 'Test time', kind: 'number', cell: ({ time_s }) => seconds(time_s) },
    {
      title: 'Share',
      cell: ({ time_s }) => (
        <>
          <Meter part={time_s} whole={total} />
          {percent(time_s, total)}
        </>
      ),
    },
  ];
}
