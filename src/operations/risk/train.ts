import { repositoryName, resolveCommit } from '../../checkout/repository.ts';
import { messageOf, ThresherError } from '../../model/errors.ts';
import { FEATURE_NAMES } from '../../risk/changes/features.ts';
import { type Evaluation, learn, type Sample } from '../../risk/changes/learn.ts';
import type { Workspace } from '../workspace.ts';
import { conclusiveRuns, type Scorecard, scorecardOf } from './outcomes.ts';
import { keyOf, modelPath, readPredictions, writeModel } from './records.ts';
import { gatherSamples } from './samples.ts';

export interface Training {
  model_path: string;
  commits: number;
  /** Each is one file of one change. */
  total_sample_count: number;
  samples_by_source: Record<Sample['source'], number>;
  /** Those that a fix touched, or that broke a test. */
  positive_count: number;
  held_out: Evaluation;
  caveat: string | null;
  predictions: Scorecard;
  duration_s: number;
  warnings: string[];
}

export async function trainRisk(request: { repo?: string }, workspace: Workspace): Promise<Training> {
  const { repository, branches, startedAt } = workspace;
  const warnings = repository.isShallow
    ? ['This clone is shallow, so there is less to learn from. Run `git fetch --unshallow`.']
    : [];
  const tip = await resolveCommit(repository, branches.defaultRefs[0] ?? 'HEAD');
  const runs = await conclusiveRuns(repository, request.repo ?? (await repositoryName(repository))).catch(
    (error: unknown) => {
      warnings.push(`The recorded runs are left out. ${messageOf(error)}`);
      return [];
    },
  );
  const predictions = readPredictions(repository);
  const gathered = tip === undefined ? undefined : await gatherSamples(workspace, tip, runs, predictions);
  if (!gathered?.samples.length)
    throw new ThresherError(
      'usage',
      ['There is nothing to learn from: no commit after the first changes a source file.', ...warnings].join(
        ' ',
      ),
    );
  const { samples, commits, failures } = gathered;
  workspace.progress('fitting the model');
  const { forest, evaluation, caveat } = learn(samples);
  const positives = samples.filter(({ wentWrongAt }) => wentWrongAt !== undefined).length;
  const fixed = Object.fromEntries(
    predictions
      .map(keyOf)
      .flatMap((key) => (gathered.fixed.has(key) ? [[key, gathered.fixed.get(key) === true]] : [])),
  );
  writeModel(repository, {
    thresher_risk_model: 1,
    features: FEATURE_NAMES,
    trainedAt: new Date().toISOString(),
    samples: samples.length,
    // As the trees start from, so that with no positives a score is not above it.
    baseRate: (positives + 0.5) / (samples.length + 1),
    caveat,
    forest,
    failures: [...failures].map(([file, times]) => [file, [...times]]),
    fixed,
  });
  const countOf = (wanted: Sample['source']): number =>
    samples.filter(({ source }) => source === wanted).length;
  return {
    model_path: modelPath(repository),
    commits,
    total_sample_count: samples.length,
    samples_by_source: { git_history: countOf('git_history'), recorded_runs: countOf('recorded_runs') },
    positive_count: positives,
    held_out: evaluation,
    caveat,
    predictions: scorecardOf(predictions, runs, fixed),
    duration_s: (Date.now() - startedAt.getTime()) / 1000,
    warnings,
  };
}
