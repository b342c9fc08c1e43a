import type { JSX } from 'preact';
import { useContext } from 'preact/hooks';
import { unique } from '../../src/model/collections.ts';
import type { BranchStats } from '../../src/operations/history/stats.ts';
import { Session, useFiltered } from '../api.ts';
import { isoDay } from '../format.ts';
import { hrefOf, hrefWith, type Params, usePlace } from '../place.ts';
import { midnightBefore, USUAL_DAYS } from '../window.ts';

const PERIODS: Record<string, string> = { 7: 'Last 7 days', 30: 'Last 30 days', 90: 'Last 90 days' };

export function Filters({ repos }: { repos: readonly string[] }): JSX.Element {
  const { repo } = useContext(Session);
  const { path, params } = usePlace();
  const { branch = '', days = USUAL_DAYS, from, to } = params;
  const known =
    useFiltered<{ branches: BranchStats[] }>('/branches', { branch: undefined, limit: '200' }).answer
      ?.branches ?? [];
  const set = (changed: Params): void => location.assign(hrefWith(changed));
  // A run or a test belongs to one repository.
  const switchTo = (other: string): void =>
    location.assign(
      hrefOf(path.replace(/^\/runs\/.*/, '/runs').replace(/^\/test$/, '/tests'), {
        repo: other,
        branch: undefined,
      }),
    );
  const choosePeriod = (period: string): void =>
    set(
      period === 'dates'
        ? {
            days: undefined,
            from: isoDay(midnightBefore(Number(days) || Number(USUAL_DAYS))),
            to: isoDay(new Date()),
          }
        : { days: period, from: undefined, to: undefined },
    );
  const periods = unique([...Object.keys(PERIODS), days, '0']);
  return (
    <search class="filters" aria-label="Filters">
      <Choice
        label="Repository"
        value={repo}
        options={unique([...repos, repo]).map((name) => [name, name])}
        choose={switchTo}
      />
      <Choice
        label="Branch"
        value={branch}
        options={unique(['', ...known.flatMap((stats) => stats.branch ?? []), branch]).map((name) => [
          name,
          name || 'All branches',
        ])}
        choose={(name) => set({ branch: name })}
      />
      <Choice
        label="Period"
        value={from || to ? 'dates' : days}
        options={[
          ...periods.map((count): [string, string] => [
            count,
            count === '0' ? 'All time' : (PERIODS[count] ?? `Last ${count} days`),
          ]),
          ['dates', 'Between dates'],
        ]}
        choose={choosePeriod}
      />
      {(from || to) &&
        (['from', 'to'] as const).map((end) => (
          <label key={end}>
            {end === 'from' ? 'From' : 'To'}
            <input
              type="date"
              value={params[end] ?? ''}
              onChange={({ currentTarget }) => currentTarget.value && set({ [end]: currentTarget.value })}
            />
          </label>
        ))}
    </search>
  );
}

interface ChoiceProps {
  label: string;
  value: string;
  options: [value: string, text: string][];
  choose(value: string): void;
}

function Choice({ label, value, options, choose }: ChoiceProps): JSX.Element {
  return (
    <label>
      {label}
      <select value={value} onChange={({ currentTarget }) => choose(currentTarget.value)}>
        {options.map(([own, text]) => (
          <option key={own} value={own}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}
