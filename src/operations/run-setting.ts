// What tells whether two runs tested the same thing, beyond their tree.
import { type Checkout, treeId } from '../checkout/checkout.ts';
import { languageOf } from '../languages/index.ts';
import { digest } from '../system/files.ts';
import type { Survey } from './survey.ts';
import { recordingKey, type TraceRequest } from './traces/setting.ts';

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
