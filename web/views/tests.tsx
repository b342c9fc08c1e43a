import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { isFailure } from '../../src/model/result.ts';
import { counted, grouped } from '../../src/model/wording.ts';
import type { TestStats } from '../../src/operations/history/stats.ts';
import { useFiltered } from '../api.ts';
import { seconds } from '../format.ts';
import { Badge, Page, TestLink } from '../parts/basics.tsx';
import { Empty, Loaded, NoRuns } from '../parts/states.tsx';
import { type Column, Pager, Table } from '../parts/table.tsx';
import { hrefWith, usePlace } from '../place.ts';

interface Answer {
  tests: TestStats[];
  total: number;
  runs_searched: number;
  next_cursor: string | null;
}

const ORDERS = { failures: 'Most failures', mean_s: 'Slowest', test: 'By name' };
const TYPING_PAUSE_MS = 150;

export function Tests(): JSX.Element {
  const { search, sort = 'failures', reverse, cursor } = usePlace().params;
  const request = useFiltered<Answer>('/tests', { search, sort, reverse, cursor, limit: '50' });
  const { answer } = request;
  // Names start with the first, and numbers with the largest.
  const direction = (sort === 'test') === !reverse ? 'ascending' : 'descending';
  const sortBy = (key: keyof TestStats): Column<TestStats>['sort'] => ({
    href: hrefWith({ sort: key, reverse: key === sort && !reverse ? 'true' : undefined }),
    direction: key === sort ? direction : undefined,
  });
  const columns: Column<TestStats>[] = [
    {
      title: 'Test',
      kind: 'main',
      sort: sortBy('test'),
      cell: ({ test, last_outcome }) => (
        <>
          <TestLink test={test} /> {isFailure(last_outcome) && <Badge tone="bad">Failed last</Badge>}
        </>
      ),
    },
    { title: 'Runs', kind: 'number', isMinor: true, sort: sortBy('runs'), cell: ({ runs }) => grouped(runs) },
    {
      title: 'Failures',
      kind: 'number',
      sort: sortBy('failures'),
      cell: ({ failures }) => grouped(failures),
    },
    {
      title: 'Flakes',
      kind: 'number',
      isMinor: true,
      sort: sortBy('flakes'),
      cell: ({ flakes }) => grouped(flakes),
    },
    { title: 'Mean', kind: 'number', sort: sortBy('mean_s'), cell: ({ mean_s }) => seconds(mean_s) },
    {
      title: 'Longest',
      kind: 'number',
      isMinor: true,
      sort: sortBy('max_s'),
      cell: ({ max_s }) => seconds(max_s),
    },
  ];
  return (
    <Page
      title="Tests"
      note={
        answer && (
          <span role="status">{`${counted(answer.total, 'test')} in the latest ${counted(answer.runs_searched, 'run')}`}</span>
        )
      }
    >
      <div class="toolbar">
        <Search text={search ?? ''} />
        <nav class="tabs" aria-label="Order">
          {Object.entries(ORDERS).map(([key, title]) => (
            <a
              key={key}
              href={hrefWith({ sort: key, reverse: undefined })}
              aria-current={key === sort && !reverse ? 'true' : undefined}
            >
              {title}
            </a>
          ))}
        </nav>
      </div>
      <Loaded request={request}>
        {({ tests, runs_searched, next_cursor }) => {
          if (runs_searched === 0) return <NoRuns />;
          if (tests.length === 0) return <Empty isFiltered>No test fits.</Empty>;
          return (
            <div class="card">
              <Table rows={tests} columns={columns} />
              <Pager next={next_cursor} />
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Search({ text }: { text: string }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const pause = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => {
    // While someone types, the field is ahead of the address.
    if (input.current && document.activeElement !== input.current) input.current.value = text;
  }, [text]);
  useEffect(() => {
    const jump = (event: KeyboardEvent): void => {
      if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener('keydown', jump);
    return () => {
      removeEventListener('keydown', jump);
      clearTimeout(pause.current);
    };
  }, []);
  const follow = (): void => {
    clearTimeout(pause.current);
    pause.current = setTimeout(
      () => location.replace(hrefWith({ search: input.current?.value })),
      TYPING_PAUSE_MS,
    );
  };
  return (
    <input
      ref={input}
      type="search"
      aria-label="Search the tests"
      placeholder="Search by file or name ( / )"
      maxLength={500}
      onInput={follow}
    />
  );
}
