import type { NewRun } from '../store/store.ts';

export function ciRunOf(given: {
  ciRunId?: string;
  runAttempt?: number;
}): Pick<NewRun, 'ciRunId' | 'attempt'> {
  const { env } = process;
  const id = given.ciRunId ?? (env.GITHUB_RUN_ID || env.CI_PIPELINE_ID || undefined);
  const attempt = given.runAttempt ?? (Number.parseInt(env.GITHUB_RUN_ATTEMPT ?? '', 10) || 1);
  return { ciRunId: id, attempt: id === undefined ? given.runAttempt : attempt };
}
