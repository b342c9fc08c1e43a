// Reads the rounds of a test that was run again and again.
import { addTo } from '../model/collections.ts';
import { isFailure, type TestResult } from '../model/result.ts';
import { isBuildError } from '../model/triage.ts';

export interface Repeated {
  id: string;
  /** Of the rounds in which it ran. One that needed a retry counts as a failure and a pass. */
  outcomes: ('passed' | 'failed')[];
}

export function tally(rounds: readonly (readonly TestResult[])[]): Repeated[] {
  const outcomes = new Map<string, Repeated['outcomes']>();
  for (const result of rounds.flat()) {
    const { id, outcome, passedAfterRetry } = result;
    if (outcome === 'skipped' || isBuildError(result)) continue;
    if (passedAfterRetry) addTo(outcomes, id, 'failed' as const);
    addTo(outcomes, id, isFailure(outcome) ? 'failed' : 'passed');
  }
  return [...outcomes].map(([id, own]) => ({ id, outcomes: own }));
}

export function isSteady({ outcomes }: Pick<Repeated, 'outcomes'>): boolean {
  return new Set(outcomes).size < 2;
}

export interface Flakiness {
  runs_observed: number;
  /** How many ended otherwise than most did. */
  inconsistency_count: number;
  flakiness_rate: number;
  outcomes: Repeated['outcomes'];
  majority_outcome: 'passed' | 'failed';
}

export function flakinessOf(outcomes: Repeated['outcomes']): Flakiness {
  const failures = outcomes.filter((outcome) => outcome === 'failed').length;
  const fewer = Math.min(failures, outcomes.length - failures);
  return {
    runs_observed: outcomes.length,
    inconsistency_count: fewer,
    flakiness_rate: Math.round((1000 * fewer) / outcomes.length) / 1000,
    outcomes,
    majority_outcome: failures > fewer ? 'failed' : 'passed',
  };
}
