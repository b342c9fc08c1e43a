import { z } from 'zod';
import { ThresherError } from '../../model/errors.ts';
import { predictRisk } from '../../operations/risk/predict.ts';
import { trainRisk } from '../../operations/risk/train.ts';
import { BASE_REF, STORES, TEXTS, tool } from '../tool.ts';

const METRICS = z.looseObject({ auc: z.number() }).nullable();
const CAVEAT = z.string().nullable().describe('Why the model is not to be trusted');

export const trainRiskModel = tool({
  name: 'train_risk_model',
  title: 'Train the risk model',
  description:
    "Learns which changes go wrong here, from the git history and the recorded runs, and replaces the earlier model. Reports how it ranks a later, held-out period beside the baseline 'lines added'. Runs no test.",
  annotations: STORES,
  input: {},
  output: {
    total_sample_count: z.number(),
    samples_by_source: z.record(z.string(), z.number()),
    positive_count: z.number(),
    held_out: z.looseObject({ samples: z.number(), model: METRICS, lines_added: METRICS }),
    caveat: CAVEAT,
  },
  async run(_input, call) {
    const { held_out, ...training } = await trainRisk({}, call);
    const { model, lines_added } = held_out;
    return {
      ...training,
      held_out: { ...held_out, model: model && { ...model }, lines_added: lines_added && { ...lines_added } },
      next: "predict_pr_risk ranks the change's files.",
    };
  },
});

export const predictPrRisk = tool({
  name: 'predict_pr_risk',
  title: "Rank the change's files by risk",
  description:
    'Ranks the changed source files by the chance that they will need a fix or break a test, with the main causes, and stores that to be scored later. It needs train_risk_model once, and never trains.',
  annotations: STORES,
  input: { base_ref: BASE_REF },
  output: {
    usual_probability: z.number(),
    caveat: CAVEAT,
    predictions: z.array(
      z.looseObject({ file: z.string(), predicted_risk_probability: z.number(), causes: TEXTS }),
    ),
  },
  async run({ base_ref: base }, call) {
    const report = await predictRisk({ base }, call).catch((error: unknown) => {
      if (!(error instanceof ThresherError && error.code === 'no_trained_model')) throw error;
      throw new ThresherError(
        error.code,
        error.message.replace(/[Rr]un `thresher risk train`/, 'Call train_risk_model'),
      );
    });
    const next =
      report.predictions.length > 0
        ? 'Review the first files most closely. analyze_coverage with `changed` shows which of their lines no test runs.'
        : 'The change edits no source file.';
    return { ...report, predictions: report.predictions.map((entry) => ({ ...entry })), next };
  },
});
