// GitHub Actions as a host: its variables, its files and its workflow commands.
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { isRecord } from '../model/collections.ts';
import { ThresherError } from '../model/errors.ts';
import { redact } from '../system/secrets.ts';
import { readEvent, triggerOf } from './github-event.ts';
import type { Ending, Host, Outputs } from './host.ts';
import type { Inputs } from './inputs.ts';

export function openGithub({ githubToken }: Inputs): Host {
  const { env } = process;
  const { GITHUB_REPOSITORY: repo, GITHUB_RUN_ID: ciRunId, RUNNER_TEMP: temp } = env;
  if (!repo || !ciRunId || !temp)
    throw new ThresherError('usage', 'This is no job of GitHub Actions. Elsewhere, use `thresher run`.');
  const event = readEvent();
  const trigger = triggerOf(event, repo);
  const attempt = Number(env.GITHUB_RUN_ATTEMPT) || 1;
  const strategy = contextIn('THRESHER_STRATEGY');
  const folder = join(temp, 'thresher');
  const number = event.pull_request?.number;
  const apiUrl = env.GITHUB_API_URL;
  return {
    job: {
      ...trigger,
      repo,
      defaultBranch: event.repository?.default_branch,
      checkedOut: env.GITHUB_SHA,
      workspace: env.GITHUB_WORKSPACE ?? process.cwd(),
      ciRunId,
      attempt,
      slot: {
        job: env.GITHUB_JOB ?? '',
        index: Number(strategy['job-index'] ?? 0) + 1,
        total: Number(strategy['job-total'] ?? 1),
        turn: attempt,
      },
      variant: variantOf(contextIn('THRESHER_MATRIX')),
      status: env.THRESHER_JOB_STATUS as Ending | undefined,
      workflow: env.GITHUB_WORKFLOW_REF?.split('@')[0] ?? env.GITHUB_WORKFLOW ?? '',
      url: env.GITHUB_SERVER_URL && `${env.GITHUB_SERVER_URL}/${repo}/actions/runs/${ciRunId}`,
    },
    folder,
    legs: { own: join(folder, 'legs'), all: join(folder, 'all-legs') },
    hasSeparateJobs: false,
    // A fork's token can only read.
    thread:
      number && apiUrl && githubToken && !trigger.isFork
        ? { host: 'GitHub', apiUrl, project: repo, number, token: githubToken }
        : undefined,
    cautions: [],
    annotate,
    setOutputs,
    showSummary: (markdown) => append('GITHUB_STEP_SUMMARY', markdown),
    shield() {
      const word = randomUUID();
      // On the stream that the tests write to, so that the order holds.
      process.stderr.write(`::stop-commands::${word}\n`);
      return () => process.stderr.write(`\n::${word}::\n`);
    },
  };
}

/** The action passes these as JSON, which is `null` outside a matrix. */
function contextIn(variable: string): Record<string, unknown> {
  const context: unknown = JSON.parse(process.env[variable] || 'null');
  return isRecord(context) ? context : {};
}

/** The shards of one variant share its history. */
function variantOf(matrix: Record<string, unknown>): string {
  return Object.entries(matrix)
    .flatMap(([key, value]) => (/shard/i.test(key) ? [] : isRecord(value) ? variantOf(value) : String(value)))
    .filter(Boolean)
    .join('-');
}

function annotate(level: 'warning' | 'error', message: string): void {
  const escaped = redact(message).replace(/[%\r\n]/g, encodeURIComponent);
  process.stderr.write(`::${level} title=thresher::${escaped}\n`);
}

function setOutputs(outputs: Outputs): void {
  const end = randomUUID();
  const entries = Object.entries(outputs).map(([name, value]) => `${name}<<${end}\n${value}\n${end}\n`);
  append('GITHUB_OUTPUT', entries.join(''));
}

function append(variable: string, text: string): void {
  const path = process.env[variable];
  if (path) appendFileSync(path, text);
}
