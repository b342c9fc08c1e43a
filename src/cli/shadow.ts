// How shadow runs look in a terminal.
import type { ShadowMiss, ShadowResult } from '../model/shadow.ts';
import { counted, duration, grouped } from '../model/wording.ts';
import { tell } from './terminal.ts';

const MOST_TOLD = 5;

const CAUSES: Record<ShadowMiss['cause'], string> = {
  budget: 'it was selected, and the budget left it out',
  new_test: 'no runner listed it when the tests were selected',
  flaky_history: 'it has flaked before, so this may be chance',
  config_gap: 'nothing ties it to the changed files that are not code',
  no_link: 'no import or trace leads to it from the changed code',
  unknown: 'it cannot be told why',
};

export function describeMiss({ test, cause }: ShadowMiss): string {
  return `${test} (${cause}: ${CAUSES[cause]})`;
}

export function tellShadow(shadow: ShadowResult | null): void {
  if (!shadow) return;
  const { selected, tests, time_saved_s, caught, misses } = shadow;
  const failures = caught + misses.length;
  const recall = failures > 0 ? `, and caught ${grouped(caught)} of ${counted(failures, 'failure')}` : '';
  tell(
    `Shadow run: the selection would have run ${grouped(selected)} of ${counted(tests, 'test')}, saved ${duration(time_saved_s * 1000)}${recall}.`,
    misses.length > 0 ? 'red' : undefined,
  );
  for (const miss of misses.slice(0, MOST_TOLD)) tell(`  missed: ${describeMiss(miss)}`, 'red');
  if (misses.length > 0) tell('  `thresher report` lists every miss, with the rules that would help.', 'dim');
}
