import type { JSX } from 'preact';
import { sumOf } from '../../src/model/collections.ts';
import { fileInId, isFailure, nameInId } from '../../src/model/result.ts';
import type { UsedFile } from '../../src/model/trace.ts';
import { counted, grouped, headlineOf, listed } from '../../src/model/wording.ts';
import type { TestView } from '../../src/operations/history/tests.ts';
import { testPath, useFiltered, useProject } from '../api.ts';
import { moment, percent, seconds } from '../format.ts';
import { Card, Page, RunLink, Stats, type Tone } from '../parts/basics.tsx';
import { Chart } from '../parts/chart.tsx';
import { Quarantine } from '../parts/quarantine.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { Table } from '../parts/table.tsx';
import { hrefOf, usePlace } from '../place.ts';

type Result = TestView['results'][number];

const MOST_IN_A_STRIP = 90;
const MOST_FILES = 12;
const ENDINGS = { passed: 'good', failed: 'bad', flaked: 'warn', skipped: 'quiet' } satisfies Record<
  string,
  Tone
>;

export function Test(): JSX.Element {
  const { id = '?' } = usePlace().params;
  const request = useFiltered<TestView>(`${testPath(id)}/summary`);
  const name = nameInId(id, fileInId(id));
  return (
    <Page title={name || id} note={name && <span class="mono">{fileInId(id)}</span>}>
      <Loaded request={request}>
        {({ results, groups, quarantine }) => {
          if (results.length === 0)
            return (
              <Empty command="thresher run --all" isFiltered>
                This test has no result for these filters. To run every test:
              </Empty>
            );
          const ran = results.filter(({ outcome }) => outcome !== 'skipped').reverse();
          const failures = ran.filter(({ outcome }) => isFailure(outcome)).length;
          return (
            <>
              <Stats
                items={[
                  ['Passed', percent(ran.length - failures, ran.length), `Of ${counted(ran.length, 'run')}`],
                  ['Failures', grouped(failures)],
                  ['Flakes', grouped(ran.filter(({ flaked }) => flaked).length)],
                  [
                    'Mean time',
                    ran.length > 0 ? seconds(sumOf(ran, ({ time_s }) => time_s) / ran.length) : '–',
                  ],
                ]}
              />
              <Outcomes results={results.slice(0, MOST_IN_A_STRIP).reverse()} />
              {ran.length > 0 && <Durations results={ran} />}
              {groups.length > 0 && <Signatures groups={groups} />}
              <Card title="Quarantine" note={quarantine?.status === 'active' && quarantine.reason}>
                <Quarantine test={id} entry={quarantine} onChange={request.reload} />
              </Card>
              <Files test={id} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function endingOf({ outcome, flaked }: Result): keyof typeof ENDINGS {
  if (flaked) return 'flaked';
  return outcome === 'errored' ? 'failed' : outcome;
}

function textOf(result: Result): string {
  const { run_id, branch, started_at, time_s } = result;
  return `#${run_id}${branch ? ` on ${branch}` : ''}, ${moment(started_at)}: ${endingOf(result)} in ${seconds(time_s)}`;
}

function Outcomes({ results }: { results: readonly Result[] }): JSX.Element {
  return (
    <Card title="Outcomes" note={`The latest ${grouped(results.length)}, oldest first`}>
      <ol class="strip">
        {results.map((result) => (
          <li key={result.run_id}>
            {/* The passes are too many to tab through. */}
            <a
              class={ENDINGS[endingOf(result)]}
              href={hrefOf(`/runs/${result.run_id}`)}
              title={textOf(result)}
              tabIndex={endingOf(result) === 'passed' ? -1 : 0}
            >
              <span class="unseen">{textOf(result)}</span>
            </a>
          </li>
        ))}
      </ol>
      <p class="legend note">
        {Object.entries(ENDINGS).map(([ending, tone]) => (
          <span key={ending} class={tone}>
            {ending}
          </span>
        ))}
      </p>
    </Card>
  );
}

function Durations({ results }: { results: readonly Result[] }): JSX.Element {
  const points = results.map((result) => ({
    time: Date.parse(result.started_at),
    value: result.time_s,
    text: textOf(result),
    tone: endingOf(result) === 'passed' ? undefined : ENDINGS[endingOf(result)],
  }));
  return (
    <Card title="Duration">
      <Chart label="Duration" points={points} format={seconds} />
    </Card>
  );
}

function Signatures({ groups }: Pick<TestView, 'groups'>): JSX.Element {
  return (
    <Card title="How it fails">
      <Table
        rows={groups}
        columns={[
          {
            title: 'Signature',
            kind: 'main',
            cell: ({ signature }) => (
              <span class="mono" title={signature}>
                {headlineOf(signature) || 'No message'}
              </span>
            ),
          },
          { title: 'Failures', kind: 'number', cell: ({ failures }) => grouped(failures) },
          {
            title: 'First',
            kind: 'number',
            isMinor: true,
            cell: ({ first_run_id }) => <RunLink id={first_run_id} />,
          },
          { title: 'Latest', kind: 'number', cell: ({ last_run_id }) => <RunLink id={last_run_id} /> },
        ]}
      />
    </Card>
  );
}

function Files({ test }: { test: string }): JSX.Element {
  const tableOf = (files: readonly UsedFile[]): JSX.Element => (
    <Table
      rows={files}
      columns={[
        { title: 'File', kind: 'main', cell: ({ file }) => <span class="mono">{file}</span> },
        {
          title: 'Functions',
          kind: 'main',
          cell: ({ functions }) => listed(functions, 6) || <span class="note">Only loaded or read</span>,
        },
      ]}
    />
  );
  return (
    <Card title="Files it depends on" note="When it was last traced">
      <Loaded request={useProject<{ files: UsedFile[] | null }>(`${testPath(test)}/files`)}>
        {({ files }) =>
          files ? (
            <>
              {tableOf(files.slice(0, MOST_FILES))}
              {files.length > MOST_FILES && (
                <details>
                  <summary>{counted(files.length - MOST_FILES, 'more file')}</summary>
                  {tableOf(files.slice(MOST_FILES))}
                </details>
              )}
            </>
          ) : (
            <Empty command="thresher run --all">It has no trace. A test gets one when it passes under:</Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
