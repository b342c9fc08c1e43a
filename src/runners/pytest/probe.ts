import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { namesToSkip, type Part } from '../../model/selection.ts';
import { probePath } from '../../system/bundle.ts';

export const PROBE = 'thresher_probe';

/** Paths are from the root. */
export interface ProbePlan {
  skip: readonly string[];
  parts: Iterable<[string, Part]>;
  first?: readonly string[];
  only?: [file: string, name: string][];
  trace?: object;
  pythonPath: string | undefined;
}

/** From a scratch folder, the probe leaves no bytecode behind and needs no variable to find its plan. */
export function placeProbe(
  folder: string,
  root: string,
  { skip, parts, first = [], only, trace, pythonPath }: ProbePlan,
): void {
  copyFileSync(probePath(`pytest/${PROBE}.py`), join(folder, `${PROBE}.py`));
  const plan = {
    skip: skip.map((file) => join(root, file)),
    skip_tests: Object.fromEntries([...parts].map(([file, part]) => [join(root, file), namesToSkip(part)])),
    first: first.map((file) => join(root, file)),
    only: only?.map(([file, name]) => [join(root, file), name]) ?? null,
    trace: trace ?? null,
    python_path: pythonPath ?? null,
  };
  writeFileSync(join(folder, 'plan.json'), JSON.stringify(plan));
}
