// Sets this process up for a step, and gives the step one way to speak.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { resolveCommit } from '../checkout/repository.ts';
import { ThresherError } from '../model/errors.ts';
import { shardLabel } from '../model/schedule.ts';
import type { ShadowResult } from '../model/shadow.ts';
import { fetchHistory, trustCheckout } from '../operations/fetch-history.ts';
import type { SelectionReport } from '../operations/select/index.ts';
import type { TriageReport } from '../operations/triage/report.ts';
import { type Caller, openWorkspace, type Workspace } from '../operations/workspace.ts';
import { conceal, redact } from '../system/secrets.ts';
import type { Host, Outputs } from './host.ts';
import type { Inputs } from './inputs.ts';
import { EMPTY_LEG, type Leg } from './leg.ts';

/** Writes the job's log as the command line would. */
export interface Narrator {
  say(line: string, style?: 'yellow' | 'red'): void;
  selection(report: SelectionReport): void;
  verdicts(report: TriageReport): void;
  shadow(result: ShadowResult | null): void;
}

export interface Stage {
  host: Host;
  inputs: Inputs;
  caller: Caller;
  narrator: Narrator;
  hasServer: boolean;
  /** This CI run in the server's UI. */
  runPage?: string;
  /** A fork's job with no token. It works from the checkout alone. */
  isTokenless: boolean;
  /** This job's, with nothing found yet. */
  leg: Leg;
  cautions: string[];
  warn(message: string): void;
  setOutputs(outputs: Outputs): void;
}

/** The operations read these settings from the environment, as they do on a laptop. */
export function setStage(host: Host, inputs: Inputs, caller: Caller, narrator: Narrator): Stage {
  const { env } = process;
  const { job } = host;
  const token = inputs.token ?? (env.THRESHER_API_TOKEN || undefined);
  const isTokenless = job.isFork === true && token === undefined;
  const server = isTokenless ? undefined : (inputs.serverUrl ?? (env.THRESHER_SERVER || undefined));
  env.THRESHER_SERVER = server ?? '';
  env.THRESHER_API_TOKEN = token ?? '';
  env.THRESHER_REPO = inputs.repo ?? (env.THRESHER_REPO || job.repo);
  env.THRESHER_BRANCH = job.branch;
  env.THRESHER_DEFAULT_BRANCH = job.defaultBranch ?? '';
  env.CI = 'true';

  const url = URL.parse(server ?? '');
  const isRemote = url?.hostname.includes('.') && !url.hostname.startsWith('127.');
  const pages = server === undefined ? null : URL.parse(inputs.uiUrl ?? server);
  conceal(inputs.githubToken);
  // Comments are public, and an error names the server.
  if (pages?.hostname !== url?.hostname)
    for (const secret of [url?.origin, isRemote ? url?.hostname : undefined]) conceal(secret);

  const isPlain = isRemote && url?.protocol === 'http:';
  const { variant = env.THRESHER_VARIANT || job.variant, workingDirectory = '.', shard } = inputs;
  const cwd = resolve(caller.cwd, workingDirectory);
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new ThresherError(
      'usage',
      `working-directory "${workingDirectory}" is no folder. Does the checkout come first?`,
    );
  return {
    host,
    inputs,
    caller: { ...caller, cwd },
    narrator,
    hasServer: server !== undefined,
    runPage: pages ? pageOfRun(pages, env.THRESHER_REPO, job.ciRunId) : undefined,
    isTokenless,
    leg: {
      ...EMPTY_LEG,
      slot: job.slot,
      variant,
      shard: shard && shardLabel(shard),
      directory: workingDirectory === '.' ? '' : workingDirectory,
    },
    cautions: [
      ...host.cautions,
      ...(isPlain ? ['The server is reached by plain http, so its token travels unencrypted.'] : []),
    ],
    warn: (message) => (host.annotate ? host.annotate('warning', message) : narrator.say(message, 'yellow')),
    setOutputs: (outputs) =>
      host.setOutputs(
        Object.fromEntries(Object.entries(outputs).map(([name, value]) => [name, redact(String(value))])),
      ),
  };
}

function pageOfRun({ origin, pathname }: URL, repo: string, ciRunId: string): string {
  return `${origin}${pathname.replace(/\/?$/, '/')}#/runs?${new URLSearchParams({ repo, ci_run_id: ciRunId })}`;
}

/** What every operation on the checkout is told of the job. */
export interface Placing {
  base?: string;
  commit?: string;
  variant: string;
  ciRunId: string;
  runAttempt: number;
  all?: boolean;
  allBecause?: string;
}

export async function openCheckout(stage: Stage): Promise<{ workspace: Workspace; placing: Placing }> {
  const { host, inputs, caller, leg } = stage;
  const { job } = host;
  await trustCheckout(job.workspace);
  const named = inputs.baseRef ?? (process.env.THRESHER_BASE_REF || undefined);
  const { base, warning } = await fetchHistory(named ?? job.base, caller);
  if (warning) stage.warn(warning);
  const workspace = await openWorkspace(caller);
  const head = await resolveCommit(workspace.repository, 'HEAD');
  // A workflow can check out anything, and that must not pass for the branch that started it.
  const isAsStarted = head === job.checkedOut || head === job.commit;
  if (!isAsStarted) {
    process.env.THRESHER_BRANCH = `commit:${head}`;
    workspace.branches.current = process.env.THRESHER_BRANCH;
  }
  const allBecause = named === undefined ? job.allBecause : undefined;
  return {
    workspace,
    placing: {
      base,
      commit: isAsStarted ? job.commit : undefined,
      variant: leg.variant,
      ciRunId: job.ciRunId,
      runAttempt: job.attempt,
      all: allBecause !== undefined,
      allBecause,
    },
  };
}
