import type { Verdict } from '../../model/triage.ts';

/** What `run`, `record`, `triage` and `rollup` do with their verdicts. */
export interface GateOptions {
  failOn?: readonly Verdict[];
  respectQuarantine?: boolean;
}

export interface TriageOptions extends GateOptions {
  /** How far back flakes count; 0 for all history. */
  windowDays?: number;
  knownFlakySource?: 'base' | 'head';
  verify?: boolean;
  rerunUnknown?: number;
  rerunVerdicts?: readonly Verdict[];
  rerunMaxTests?: number;
  rerunTimeoutMinutes?: number;
  /** Goes in front of the command of pytest, Jest or Vitest. */
  rerunPrefix?: readonly string[];
  /** Gains a line before each experiment. */
  log?(line: string): void;
}

export function wantsRechecks({ verify, rerunUnknown }: TriageOptions): boolean {
  return Boolean(verify || rerunUnknown);
}

export function isGated(
  { verdict, quarantined }: { verdict: Verdict; quarantined: boolean },
  { failOn = [], respectQuarantine }: GateOptions,
): boolean {
  return failOn.includes(verdict) && !(respectQuarantine && quarantined);
}
