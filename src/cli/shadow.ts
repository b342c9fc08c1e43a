// How shadow runs look in a terminal.
import { describeShadow, MISS_REASONS, type ShadowMiss, type ShadowResult } from '../model/shadow.ts';
import { tell } from './terminal.ts';

const MOST_TOLD = 5;

export function describeMiss({ test, cause }: ShadowMiss): string {
  return `${test} (${cause}: ${MISS_REASONS[cause]})`;
}

export function tellShadow(shadow: ShadowResult | null): void {
  if (!shadow) return;
  const { misses } = shadow;
  tell(`Shadow run: ${describeShadow(shadow)}.`, misses.length > 0 ? 'red' : undefined);
  for (const miss of misses.slice(0, MOST_TOLD)) tell(`  missed: ${describeMiss(miss)}`, 'red');
  if (misses.length > 0) tell('  `thresher report` lists every miss, with the rules that would help.', 'dim');
}
