// What tells whether two runs tested the same thing, beyond their tree.
import { type Checkout, treeId } from '../checkout/checkout.ts';
import { languageOf } from '../languages/index.ts';
import type { NewRun } from '../store/store.ts';
import { digest } from '../system/files.ts';
import type { Survey } from './survey.ts';
import { recordingKey, type TraceRequest } from './trace-setting.ts';

/** Leaves out what tests leave behind: the untracked files that are no source. */
export function codeId(checkout: Checkout): string {
  const { files, untracked } = checkout;
  const kept = [...files].filter(([path]) => !untracked.has(path) || languageOf(path));
  return treeId({ ...checkout, files: new Map(kept) });
}

export async function environmentId(survey: Survey, request: TraceRequest): Promise<string> {
  const keys = survey.suites.map((suite) => recordingKey(survey, suite, request).catch(() => undefined));
  return digest(JSON.stringify((await Promise.all(keys)).map((key) => key?.environment)));
}

export function ciRunOf(given: {
  ciRunId?: string;
  runAttempt?: number;
}): Pick<NewRun, 'ciRunId' | 'attempt'> {
  const { env } = process;
  const id = given.ciRunId ?? (env.GITHUB_RUN_ID || env.CI_PIPELINE_ID || undefined);
  const attempt = given.runAttempt ?? (Number.parseInt(env.GITHUB_RUN_ATTEMPT ?? '', 10) || 1);
  return { ciRunId: id, attempt: id === undefined ? given.runAttempt : attempt };
}
