import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Verdict } from '../../src/model/triage.ts';
import { fromNow, moment } from '../format.ts';
import { hrefOf } from '../place.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'quiet' | 'accent';

interface Titled {
  title: string;
  note?: ComponentChildren;
  children?: ComponentChildren;
}

let hasShownAPage = false;

/** After a link has been followed, the keyboard and a screen reader start at the new heading. */
export function Page({ title, note, children }: Titled): JSX.Element {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${title} · thresher`;
    const isFiltering = document.activeElement?.closest('.filters');
    if (hasShownAPage && !isFiltering) heading.current?.focus({ preventScroll: true });
    hasShownAPage = true;
    scrollTo(0, 0);
  }, [title]);
  return (
    <>
      <div class="page-head">
        <h1 ref={heading} tabIndex={-1}>
          {title}
        </h1>
        {note && <p class="note">{note}</p>}
      </div>
      {children}
    </>
  );
}

export function Card({ title, note, children }: Titled): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <div class="card-head">
        <h2 tabIndex={-1}>{title}</h2>
        {note && <p class="note">{note}</p>}
      </div>
      {children}
    </section>
  );
}

/** For a control that is about to go, which would send the keyboard back to the top of the page. */
export function leaveFocusInCard(): void {
  document.activeElement?.closest('.card')?.querySelector('h2')?.focus({ preventScroll: true });
}

export function Stats({ items }: { items: [label: string, value: string, note?: string][] }): JSX.Element {
  return (
    <dl class="stats">
      {items.map(([label, value, note]) => (
        <div key={label} class="card">
          <dt>{label}</dt>
          <dd class="value">{value}</dd>
          {note && <dd class="note">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

const VERDICTS: Record<Verdict, [string, Tone]> = {
  new_regression: ['New regression', 'bad'],
  unknown: ['Unknown', 'warn'],
  flaky: ['Flaky', 'accent'],
  pre_existing: ['Pre-existing', 'quiet'],
};

export function VerdictBadge({ verdict }: { verdict: Verdict }): JSX.Element {
  const [label, tone] = VERDICTS[verdict];
  return <Badge tone={tone}>{label}</Badge>;
}

export function When({ time }: { time: string }): JSX.Element {
  return (
    <time dateTime={time} title={moment(time)}>
      {fromNow(time)}
    </time>
  );
}

export function TestLink({ test }: { test: string }): JSX.Element {
  const at = test.indexOf('::') + '::'.length;
  return (
    <a class="test" href={hrefOf('/test', { id: test })}>
      {at > 1 && <span class="place">{test.slice(0, at)}</span>}
      {at > 1 ? test.slice(at) : test}
    </a>
  );
}

export function RunLink({ id }: { id: number }): JSX.Element {
  return <a href={hrefOf(`/runs/${id}`)}>#{id}</a>;
}

/** A share, as a bar. */
export function Meter({ part, whole }: { part: number; whole: number }): JSX.Element {
  return (
    <span class="meter" aria-hidden="true">
      <span style={{ width: `${whole > 0 ? (100 * part) / whole : 0}%` }} />
    </span>
  );
}
