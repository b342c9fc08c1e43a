import type { JSX } from 'preact';
import { DAY_MS } from '../../src/model/triage.ts';
import { counted, grouped } from '../../src/model/wording.ts';
import type { Overview as Answer, BranchHealth, Totals } from '../../src/operations/history/overview.ts';
import { useFiltered } from '../api.ts';
import { day, moment, percent, seconds } from '../format.ts';
import { Card, Page, RunLink, Stats } from '../parts/basics.tsx';
import { Chart, type Point } from '../parts/chart.tsx';
import { Empty, Loaded, NoRuns } from '../parts/states.tsx';
import { Attention } from './attention.tsx';

export function Overview(): JSX.Element {
  return (
    <Page title="Overview">
      <Loaded request={useFiltered<Answer>('/overview')}>
        {(overview) => (
          <>
            {overview.health && <Health health={overview.health} />}
            {overview.runs === 0 ? (
              <NoRuns />
            ) : (
              <>
                <Figures overview={overview} />
                <Attention overview={overview} />
                <Trends overview={overview} />
                <HeadStart />
              </>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** A server reads the runs' results when they are first asked for. This has it begin before someone opens the tests. */
function HeadStart(): null {
  useFiltered('/tests', { limit: '1' });
  return null;
}

function Health({ health }: { health: BranchHealth }): JSX.Element {
  const { branch, is_green, since, since_run_id, since_commit, streak, is_at_least, last_run_id } = health;
  return (
    <section class={`health ${is_green ? 'good' : 'bad'}`} aria-label="Health">
      <h2>
        {branch ?? 'The checkout'} is {is_green ? 'green' : 'red'}
      </h2>
      <p>
        {is_at_least ? 'At least since' : 'Since'} {moment(since)}, in <RunLink id={since_run_id} />
        {since_commit && ` at ${since_commit.slice(0, 7)}`}.
        {streak > 1 && (
          <>
            {' '}
            That is {grouped(streak)} runs in a row, up to <RunLink id={last_run_id} />.
          </>
        )}
      </p>
    </section>
  );
}

function Figures({ overview }: { overview: Answer }): JSX.Element {
  const { runs, failed_runs, time_s, time_saved_s, shadow_time_saved_s, caught, missed, is_partial } =
    overview;
  const inShadow =
    shadow_time_saved_s > 0 ? `; ${seconds(shadow_time_saved_s)} more without shadow runs` : '';
  return (
    <Stats
      items={[
        [
          'Test time saved',
          time_saved_s > 0 ? seconds(time_saved_s) : '–',
          `${percent(time_saved_s, time_saved_s + time_s)} of running everything${inShadow}`,
        ],
        ['Recall', percent(caught, caught + missed), noteOnRecall(overview)],
        [
          'Runs that passed',
          percent(runs - failed_runs, runs),
          `${grouped(runs - failed_runs)} of ${is_partial ? 'the latest ' : ''}${counted(runs, 'run')}`,
        ],
        ['Test time of a run', seconds(time_s / runs), `On average; ${seconds(time_s)} in all`],
      ]}
    />
  );
}

function noteOnRecall({ shadow_runs, caught, missed }: Totals): string {
  if (shadow_runs === 0) return 'No shadow run yet';
  const where = `in ${counted(shadow_runs, 'shadow run')}`;
  if (caught + missed === 0) return `No failure ${where}`;
  return `${grouped(caught)} of ${counted(caught + missed, 'failure')} ${where}`;
}

function Trends({ overview: { periods, period } }: { overview: Answer }): JSX.Element {
  const series = (read: (totals: Totals) => Omit<Point, 'time'> | false): Point[] =>
    periods.flatMap((totals) => {
      // At local noon, so that its date is the same in every zone.
      const [point, time] = [read(totals), Date.parse(`${totals.start}T12:00`)];
      return point
        ? { ...point, time, text: `${period === 'week' ? 'Week of ' : ''}${day(time)}: ${point.text}` }
        : [];
    });
  const saved = series(({ time_saved_s: value }) => ({ value, text: `${seconds(value)} saved` }));
  const recall = series(
    ({ caught, missed }) =>
      caught + missed > 0 && {
        value: caught / (caught + missed),
        text: `caught ${grouped(caught)} of ${counted(caught + missed, 'failure')}`,
        tone: missed > 0 ? 'bad' : undefined,
      },
  );
  const passed = series(({ runs, failed_runs }) => ({
    value: 1 - failed_runs / runs,
    text: `${grouped(runs - failed_runs)} of ${counted(runs, 'run')} passed`,
  }));
  const times = series(({ runs, time_s }) => ({
    value: time_s / runs,
    text: `${seconds(time_s / runs)} on average, in ${counted(runs, 'run')}`,
  }));
  const share = { format: (value: number): string => percent(value, 1), top: 1 };
  const note = `By ${period}`;
  return (
    <div class="pair">
      <Card title="Test time saved" note={note}>
        {saved.some(({ value }) => value > 0) ? (
          <Chart
            label="Test time saved"
            points={saved}
            format={seconds}
            barMs={(period === 'week' ? 7 : 1) * DAY_MS}
          />
        ) : (
          <Empty command="thresher run">
            No run has left out a test that was timed before. After an edit:
          </Empty>
        )}
      </Card>
      <Card title="Recall" note="Of the failures in shadow runs">
        {recall.length > 0 ? (
          <Chart label="Recall" points={recall} {...share} />
        ) : (
          <Empty command="thresher run --shadow always">
            A shadow run tests everything, and counts the failures that the selection would have caught.
          </Empty>
        )}
      </Card>
      <Card title="Runs that passed" note={note}>
        <Chart label="Runs that passed" points={passed} {...share} />
      </Card>
      <Card title="Test time of a run" note={note}>
        <Chart label="Test time of a run" points={times} format={seconds} />
      </Card>
    </div>
  );
}
