// How a test's results are summed up, for the store and for a server's index of results alike.
import { isFailure, type Outcome } from '../model/result.ts';
import type { TestTally } from './store.ts';

export function emptyTally(testId: string, file: string | undefined, lastOutcome: Outcome): TestTally {
  return { testId, file, runs: 0, failures: 0, flakes: 0, meanMs: 0, maxMs: 0, lastOutcome };
}

export function addToTally(tally: TestTally, outcome: Outcome, durationMs: number): void {
  if (outcome === 'skipped') return;
  tally.runs++;
  if (isFailure(outcome)) tally.failures++;
  tally.meanMs += (durationMs - tally.meanMs) / tally.runs;
  if (durationMs > tally.maxMs) tally.maxMs = durationMs;
}
