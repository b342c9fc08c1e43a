import type { Command } from 'commander';
import { registerAudit } from './audit.ts';
import { registerBackfill } from './backfill.ts';
import { registerCi } from './ci.ts';
import { registerCoverage } from './coverage.ts';
import { registerDoctor } from './doctor.ts';
import { registerExplain } from './explain.ts';
import { registerFlaky } from './flaky.ts';
import { registerHistory } from './history.ts';
import { registerInspect } from './inspect.ts';
import { registerMcp } from './mcp.ts';
import { registerPlugin } from './plugin.ts';
import { registerQuarantine } from './quarantine.ts';
import { registerRecord } from './record.ts';
import { registerReport } from './report.ts';
import { registerRisk } from './risk.ts';
import { registerRollup } from './rollup.ts';
import { registerRun } from './run.ts';
import { registerSelect } from './select.ts';
import { registerServer } from './server.ts';
import { registerSuggest } from './suggest.ts';
import { registerToken } from './token.ts';
import { registerTriage } from './triage.ts';
import { registerUi } from './ui.ts';

/** In the order of `--help`. Each imports its operation only when it is invoked, which keeps start-up short. */
export const COMMANDS: ((program: Command) => void)[] = [
  registerRun,
  registerSelect,
  registerExplain,
  registerSuggest,
  registerTriage,
  registerFlaky,
  registerQuarantine,
  registerCoverage,
  registerRisk,
  registerMcp,
  registerPlugin,
  registerDoctor,
  registerAudit,
  registerRecord,
  registerBackfill,
  registerRollup,
  registerCi,
  registerReport,
  registerHistory,
  registerInspect,
  registerUi,
  registerServer,
  registerToken,
];
