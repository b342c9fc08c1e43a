import type { Order, Shard } from '../../model/schedule.ts';
import type { PlanRequest } from '../select/plan.ts';

export interface ScheduleRequest extends PlanRequest {
  order?: Order;
  failFast?: boolean;
  /** Milliseconds of test time. */
  budget?: number;
  /** Takes what the budget leaves out, in place of what it keeps. */
  rest?: boolean;
  shard?: Shard;
  /** The path of a saved plan. */
  plan?: string;
  /** The percentage of CI runs in which every test runs. */
  shadow?: number;
  ciRunId?: string;
}
