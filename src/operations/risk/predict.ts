import { findBase } from '../../change/base.ts';
import { countBranches, readPatches } from '../../change/log.ts';
import { SOURCE_EXTENSIONS } from '../../change/roles.ts';
import type { Checkout } from '../../checkout/checkout.ts';
import { blobIdOf } from '../../checkout/content-id.ts';
import { repositoryName } from '../../checkout/repository.ts';
import { sumOf, unique } from '../../model/collections.ts';
import { messageOf, ThresherError } from '../../model/errors.ts';
import { isGenerated } from '../../model/generated.ts';
import type { LoggedChange, LoggedFile } from '../../model/logged-change.ts';
import { extensionOf } from '../../model/paths.ts';
import { FEATURE_NAMES, FEATURES, type FeatureName, featuresOf } from '../../risk/changes/features.ts';
import { chanceOf, sharesOf } from '../../risk/trees/boost.ts';
import { rounded } from '../../risk/trees/metrics.ts';
import { codeId } from '../run-setting.ts';
import type { Workspace } from '../workspace.ts';
import { conclusiveRuns, type Scorecard, scorecardOf } from './outcomes.ts';
import {
  addPredictions,
  type Model,
  type Prediction,
  readMeasurements,
  readModel,
  readPredictions,
} from './records.ts';
import { ledgerAt } from './replay.ts';

export interface FileRisk {
  file: string;
  /** That a later fix touches these lines, or that a test breaks. */
  predicted_risk_probability: number;
  lines_added: number;
  lines_deleted: number;
  /** What moved the score most, up for a score above the usual and else down. */
  causes: string[];
}

export interface RiskReport {
  base: string;
  model_trained_at: string;
  model_sample_count: number;
  /** The probability of an ordinary change here. */
  usual_probability: number;
  caveat: string | null;
  /** The riskiest first. Only source files have one. */
  predictions: FileRisk[];
  /** How those before have fared. */
  track_record: Scorecard;
  warnings: string[];
}

const MOST_CAUSES = 3;
/** In log-odds. */
const SMALLEST_CAUSE = 0.02;

/** Never trains. */
export async function predictRisk(
  request: { base?: string; repo?: string },
  workspace: Workspace,
): Promise<RiskReport> {
  const { repository, branches } = workspace;
  const model = readModel(repository);
  const base = await findBase(repository, { ref: request.base, branches, completedCommits: async () => [] });
  if (base.commit === undefined)
    throw new ThresherError('usage', `The change is not known, because ${base.problem}.`);
  const checkout = await workspace.checkout;
  const change = await changeSince(base.commit, workspace, checkout);
  const seen = { failures: new Map(model.failures), coverage: readMeasurements(repository) };
  const code = codeId(checkout);
  const made = [...featuresOf(change, await ledgerAt(workspace, base.commit), seen)].map(
    ([{ path }, values]): Prediction => {
      const features = Object.fromEntries(FEATURE_NAMES.map((name, at) => [name, values[at] as number]));
      const blob = blobIdOf(checkout.files.get(path) ?? '');
      return {
        at: change.at,
        code,
        file: path,
        blob,
        chance: rounded(chanceOf(model.forest, inputsOf(model, features))),
        features,
      };
    },
  );

  const warnings: string[] = [];
  try {
    addPredictions(repository, made);
  } catch (error) {
    warnings.push(`The predictions were not stored: ${messageOf(error)}`);
  }
  const runs = await conclusiveRuns(repository, request.repo ?? (await repositoryName(repository))).catch(
    (error: unknown) => {
      warnings.push(`No recorded run scores the earlier predictions. ${messageOf(error)}`);
      return [];
    },
  );
  return {
    base: base.commit,
    model_trained_at: model.trainedAt,
    model_sample_count: model.samples,
    usual_probability: rounded(model.baseRate),
    caveat: model.caveat,
    predictions: made
      .map((prediction) => toFileRisk(prediction, model))
      .sort(
        (one, other) =>
          other.predicted_risk_probability - one.predicted_risk_probability ||
          other.lines_added - one.lines_added,
      ),
    track_record: scorecardOf(readPredictions(repository), runs, model.fixed),
    warnings,
  };
}

/** Up to the working tree. Git's diff leaves out the files that it does not track. */
async function changeSince(
  base: string,
  { signal }: Workspace,
  { root, untracked, read }: Checkout,
): Promise<LoggedChange> {
  const added = [...untracked].filter(
    (path) => SOURCE_EXTENSIONS.includes(extensionOf(path).slice(1)) && !isGenerated(path),
  );
  const files = added.map((path): LoggedFile => {
    const lines = read(path)?.match(/[^\n]*\n|[^\n]+/g) ?? [];
    const branchesAdded = sumOf(lines, (line) => countBranches(`+${line}`));
    return {
      path,
      hunks: [{ start: 0, deleted: 0, added: lines.length }],
      branchesAdded,
      branchesDeleted: 0,
    };
  });
  await readPatches({ root, signal }, ['diff', base], (tracked) => files.push(...tracked.files));
  return { commit: '', at: Date.now(), author: '', message: '', files };
}

function inputsOf(model: Model, features: Prediction['features']): number[] {
  return model.features.map((name) => features[name] as number);
}

function toFileRisk({ file, chance, features }: Prediction, model: Model): FileRisk {
  const direction = chance >= model.baseRate ? 1 : -1;
  const causes = sharesOf(model.forest, inputsOf(model, features))
    .map((share, at) => ({ share: share * direction, name: model.features[at] as FeatureName }))
    .filter(({ share }) => share >= SMALLEST_CAUSE)
    .sort((one, other) => other.share - one.share)
    .map(({ name }) => FEATURES[name].say(features[name] as number));
  return {
    file,
    predicted_risk_probability: chance,
    lines_added: features.lines_added ?? 0,
    lines_deleted: features.lines_deleted ?? 0,
    causes:
      causes.length > 0
        ? unique(causes).slice(0, MOST_CAUSES)
        : ['nothing sets it apart from the usual change'],
  };
}
