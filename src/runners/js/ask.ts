import { copyFileSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { ThresherError } from '../../model/errors.ts';
import { probePath } from '../../system/bundle.ts';
import { readText } from '../../system/files.ts';
import { type Captured, capture } from '../../system/process.ts';
import type { Answer } from '../runner.ts';
import { scriptEnv } from './environment.ts';
import { type Description, type Place, undescribed } from './suites.ts';

const PATIENCE_MS = 120_000;

/** The runner could not say what it would run. */
class Unanswered extends Error {}

/** A probe is copied into the folder that it is to write to, so it needs no variable to find that. */
export function placeProbe(name: string, folder: string): string {
  const path = join(folder, basename(name));
  copyFileSync(probePath(name), path);
  return path;
}

/** Gives `ask` an empty folder outside the repository. A failure becomes doubt, and is not kept. */
export async function askIn<Value extends Description>(
  ask: (folder: string) => Promise<Answer<Value>>,
): Promise<Answer<Value | Description>> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'thresher-')));
  try {
    return await ask(folder);
  } catch (error) {
    if (error instanceof ThresherError) throw error;
    const cause = error instanceof Unanswered ? error.message : `its answer was not understood (${error})`;
    return { value: undescribed(`it could not list its tests: ${cause}`), inputs: undefined };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function startQuietly(
  { discovery, launch, packageEnv }: Place,
  argv: string[],
): Promise<Captured> {
  const { checkout, signal } = discovery;
  const { dir, env } = launch.step;
  try {
    return await capture({
      argv,
      cwd: join(checkout.root, dir),
      env: scriptEnv(checkout.root, dir, { ...packageEnv, ...env }),
      signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]),
    });
  } catch (error) {
    if (signal.aborted || !(error instanceof ThresherError)) throw error;
    throw new Unanswered(`it gave no answer in ${PATIENCE_MS / 1000} s`);
  }
}

/** What a probe wrote to `answer.json`. */
export function readAnswer<Value>(folder: string, outcome: Captured): Value {
  const text = readText(join(folder, 'answer.json'));
  if (text === undefined) throw unanswered(outcome);
  return JSON.parse(text) as Value;
}

export function unanswered(outcome: Captured | string): Error {
  const output = typeof outcome === 'string' ? outcome : `${outcome.stderr}\n${outcome.stdout}`;
  const lines = stripVTControlCharacters(output)
    .split('\n')
    .map((line) => line.replace('●', '').trim())
    .filter(Boolean);
  const at = Math.max(
    lines.findIndex((line) => /^(?:\w* ?Error\b|\w+Error\b)/.test(line)),
    0,
  );
  const said = lines.slice(at, at + (lines[at]?.endsWith(':') ? 2 : 1)).join(' ');
  const fallback =
    typeof outcome === 'string' ? '' : `it ${outcome.problem ?? `exited with ${outcome.status}`}`;
  return new Unanswered(said.slice(0, 300) || fallback);
}
