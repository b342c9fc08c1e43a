import type { Order, Shard } from '../model/schedule.ts';
import type { TriageOptions } from '../operations/triage/options.ts';
import type { Ending } from './host.ts';

/** What a workflow tells a step. One that is left empty is undefined. */
export interface Inputs extends Omit<TriageOptions, 'log'> {
  serverUrl?: string;
  /** Where people reach the server's pages, if not at `serverUrl`; or `none`. */
  uiUrl?: string;
  token?: string;
  githubToken?: string;
  repo?: string;
  baseRef?: string;
  variant?: string;
  workingDirectory?: string;
  /** Undefined is `auto`, here and for `triage`. */
  comment?: boolean;
  triage?: boolean;
  order?: Order;
  budget?: number;
  shadow?: number;
  shard?: Shard;
  plan?: string;
  args?: string[];
  junit?: string[];
  /** Of the tests, where the job's own status does not show it. */
  outcome?: Ending;
}
