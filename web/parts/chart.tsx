// One series over time. The pointer or the arrow keys pick a point, whose values are then written out.
import type { JSX, TargetedPointerEvent } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { day } from '../format.ts';
import type { Tone } from './basics.tsx';

export interface Point {
  time: number;
  value: number;
  /** All that there is to say of it. */
  text: string;
  tone?: Tone;
}

interface Props {
  label: string;
  /** Oldest first, and at least one. */
  points: readonly Point[];
  format(value: number): string;
  /** With it the points are bars, each this long in time. */
  barMs?: number;
  top?: number;
}

const [HEIGHT, TOP, BOTTOM, LEFT, RIGHT] = [168, 10, 24, 66, 8];
const MOST_DOTS = 80;
const WIDEST_BAR = 36;

export function Chart({
  label,
  points,
  format,
  barMs,
  top = roundedUp(Math.max(...points.map(({ value }) => value))),
}: Props): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const [picked, pick] = useState<number>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);

  const [first = 0, last = 0] = [points[0]?.time, points.at(-1)?.time];
  const span = last - first + (barMs ?? 0);
  const room = Math.max(width - LEFT - RIGHT, 0);
  const xOf = ({ time }: Point): number =>
    LEFT + (span > 0 ? ((time - first + (barMs ?? 0) / 2) / span) * room : room / 2);
  const yOf = (value: number): number => HEIGHT - BOTTOM - (value / top) * (HEIGHT - TOP - BOTTOM);
  const barWidth = Math.min(Math.max(((barMs ?? 0) / span) * room * 0.75, 1), WIDEST_BAR);
  const shown = Math.min(picked ?? points.length - 1, points.length - 1);

  const pickNearest = ({ clientX, currentTarget }: TargetedPointerEvent<HTMLElement>): void => {
    const gaps = points.map((point) =>
      Math.abs(xOf(point) - clientX + currentTarget.getBoundingClientRect().left),
    );
    pick(gaps.indexOf(Math.min(...gaps)));
  };
  const step = (event: KeyboardEvent): void => {
    const to = { ArrowLeft: shown - 1, ArrowRight: shown + 1, Home: 0, End: points.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    pick(Math.max(to, 0));
  };
  return (
    <div
      ref={box}
      class="chart"
      role="slider"
      tabIndex={0}
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={points.length - 1}
      aria-valuenow={shown}
      aria-valuetext={points[shown]?.text}
      onPointerMove={pickNearest}
      onPointerLeave={() => pick(undefined)}
      onKeyDown={step}
    >
      <svg height={HEIGHT} aria-hidden="true">
        {[0, top / 2, top].map((value) => (
          <g key={value}>
            <line class="grid" x1={LEFT} x2={LEFT + room} y1={yOf(value)} y2={yOf(value)} />
            <text x={LEFT - 8} y={yOf(value) + 4} text-anchor="end">
              {value === 0 ? '0' : format(value)}
            </text>
          </g>
        ))}
        <text x={LEFT} y={HEIGHT - 5}>
          {day(first)}
        </text>
        <text x={LEFT + room} y={HEIGHT - 5} text-anchor="end">
          {day(last) === day(first) ? '' : day(last)}
        </text>
        {barMs === undefined && (
          <polyline points={points.map((point) => `${xOf(point)},${yOf(point.value)}`).join(' ')} />
        )}
        {points.map((point, at) => {
          const [x, y, look] = [
            xOf(point),
            yOf(point.value),
            `${point.tone ?? 'accent'} ${at === picked ? 'picked' : ''}`,
          ];
          if (barMs !== undefined)
            return (
              <rect
                key={at}
                class={look}
                x={x - barWidth / 2}
                y={y}
                width={barWidth}
                height={yOf(0) - y}
                rx={Math.min(2, barWidth / 4)}
              />
            );
          return (
            (points.length <= MOST_DOTS || point.tone || at === picked) && (
              <circle key={at} class={look} cx={x} cy={y} r={at === picked ? 4.5 : 2.5} />
            )
          );
        })}
      </svg>
      <p class="note">{points[shown]?.text}</p>
    </div>
  );
}

/** To a number of seconds whose half is round too. */
function roundedUp(value: number): number {
  const unit = [3600, 60].find((size) => value > size) ?? 1;
  const size = 10 ** Math.floor(Math.log10(value / unit || 1));
  return ([2, 4, 6, 8, 10].find((step) => step * size * unit >= value) ?? 10) * size * unit;
}
