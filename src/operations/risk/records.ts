// What risk keeps in the state folder: the model, its predictions, and measurements of coverage.
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ThresherError } from '../../model/errors.ts';
import { DAY_MS } from '../../model/triage.ts';
import { FEATURES, type Observations } from '../../risk/changes/features.ts';
import type { Forest } from '../../risk/trees/boost.ts';
import { readText, writeAtomically } from '../../system/files.ts';
import type { State } from '../workspace.ts';

export interface Model {
  thresher_risk_model: 1;
  features: string[];
  trainedAt: string;
  samples: number;
  /** The share of them that went wrong. */
  baseRate: number;
  caveat: string | null;
  forest: Forest;
  /** By file, when a change to it broke a test. */
  failures: [string, number[]][];
  /** Of the predictions that history has settled, by `keyOf`: whether a fix touched the change. */
  fixed: Record<string, boolean>;
}

export interface Prediction {
  at: number;
  /** Names all the code, as a run does. */
  code: string;
  file: string;
  blob: string;
  chance: number;
  features: Record<string, number>;
}

const MOST_MEASUREMENTS = 50;

export function modelPath({ stateDir }: State): string {
  return join(stateDir, 'risk', 'model.json');
}

export function readModel(state: State): Model {
  const [model] = readLog<Model>(modelPath(state));
  if (model?.thresher_risk_model === 1 && model.features.every((name) => name in FEATURES)) return model;
  throw new ThresherError(
    'no_trained_model',
    `No risk model ${model ? 'that this release can read is stored' : 'has been trained'} here. Run \`thresher risk train\`.`,
  );
}

export function writeModel(state: State, model: Model): void {
  writeAtomically(modelPath(state), JSON.stringify(model));
}

export function keyOf({ file, blob }: Pick<Prediction, 'file' | 'blob'>): string {
  return `${blob} ${file}`;
}

/** The latest for each file and code. */
export function readPredictions({ stateDir }: State): Prediction[] {
  const all = readLog<Prediction>(join(stateDir, 'risk', 'predictions.jsonl'));
  return [
    ...new Map(all.map((prediction) => [`${prediction.code} ${prediction.file}`, prediction])).values(),
  ];
}

export function addPredictions({ stateDir }: State, predictions: readonly Prediction[]): void {
  const path = join(stateDir, 'risk', 'predictions.jsonl');
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, toLog(predictions));
}

export function readMeasurements({ stateDir }: State): Observations['coverage'] {
  return readLog(join(stateDir, 'risk', 'coverage.jsonl'));
}

/** Keeps the last of each day. */
export function noteCoverage(
  state: State,
  files: readonly { file: string; coverage_percent: number }[],
): void {
  const latest = {
    at: Date.now(),
    percents: Object.fromEntries(
      files.map(({ file, coverage_percent }) => [file, Math.round(coverage_percent)]),
    ),
  };
  try {
    const byDay = new Map(
      [...readMeasurements(state), latest].map((one) => [Math.floor(one.at / DAY_MS), one]),
    );
    writeAtomically(
      join(state.stateDir, 'risk', 'coverage.jsonl'),
      toLog([...byDay.values()].slice(-MOST_MEASUREMENTS)),
    );
  } catch {
    // It costs the model one feature, and is no error.
  }
}

/** Each entry starts a line, so one that a kill cut short spoils no other. */
function toLog(entries: readonly object[]): string {
  return entries.map((entry) => `\n${JSON.stringify(entry)}`).join('');
}

function readLog<Entry>(path: string): Entry[] {
  return (readText(path) ?? '').split('\n').flatMap((line) => {
    try {
      return [JSON.parse(line) as Entry];
    } catch {
      return [];
    }
  });
}
