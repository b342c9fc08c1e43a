// A selection in a file, with all that it is ranked by, so that whoever reads it comes to the same shards and budget.
import { isRecord } from '../../model/collections.ts';
import { ThresherError } from '../../model/errors.ts';
import type { Selection } from '../../model/selection.ts';
import { type Suite, suiteLabel, testsOf } from '../../model/suite.ts';
import { isIndivisible } from '../../risk/lots.ts';
import type { Ranking } from '../../risk/rank.ts';
import type { Shadow } from '../../risk/shadow.ts';
import { digest, readText, writeAtomically } from '../../system/files.ts';

export interface Basis {
  selection: Selection;
  ranking: Ranking;
  changes: Shadow['changes'];
  base: string | null;
  budgetMs?: number;
  /** `--all` was given. */
  isAll?: boolean;
  isShadow?: boolean;
}

export interface Saved extends Basis {
  /** See `codeId`. */
  code: string;
  variant: string;
  ciRunId?: string;
}

const FORMAT = 1;

export function writeSaved(path: string, saved: Saved): void {
  // Of a suite, only what a reader needs to know it again: its commands and paths are each machine's own.
  const suites = saved.selection.suites.map((part) => ({
    ...part,
    suite: outlineOf(part.suite),
  }));
  const body = JSON.stringify({ ...saved, selection: { ...saved.selection, suites } }, (_, value) =>
    value instanceof Map ? { $map: [...value] } : value,
  );
  writeAtomically(path, `{"thresher_plan":${FORMAT},"digest":"${digest(body)}","body":${body}}\n`);
}

/** Undefined where there is no such file. Its suites can be held against results, and `withSuites` lets them run. */
export function readSaved(path: string): (Saved & { digest: string }) | undefined {
  const text = readText(path);
  if (text === undefined) return undefined;
  const envelope = envelopeIn(text);
  const body = JSON.stringify(envelope.body ?? null);
  if (envelope.thresher_plan !== FORMAT || envelope.digest !== digest(body)) {
    const isNewer = Number(envelope.thresher_plan) > FORMAT;
    const why = isNewer ? 'is from a newer release of thresher' : 'is no plan, or was edited or cut short';
    throw new ThresherError('usage', `${path} ${why}. Write it again with \`thresher select --plan\`.`);
  }
  const saved = JSON.parse(body, (_, value) => (value?.$map ? new Map(value.$map) : value));
  return { ...saved, digest: envelope.digest };
}

function envelopeIn(text: string): Record<string, unknown> {
  try {
    const parsed: unknown = JSON.parse(text);
    return isRecord(parsed) ? parsed : {};
  } catch {
    return {};
  }
}

/** A string says how the suites here differ from those that were saved. */
export function withSuites(selection: Selection, suites: readonly Suite[]): Selection | string {
  const unmatched = [...suites];
  const parts = [];
  for (const part of selection.suites) {
    const at = unmatched.findIndex((suite) => identityOf(suite) === identityOf(part.suite));
    const [suite] = at < 0 ? [] : unmatched.splice(at, 1);
    if (!suite) return `${suiteLabel(part.suite)} does not list the same tests here`;
    parts.push({ ...part, suite });
  }
  return unmatched[0] ? `it lacks ${suiteLabel(unmatched[0])}` : { ...selection, suites: parts };
}

function outlineOf(suite: Suite): Suite {
  const { runner, language, dir, doubt, unlistedTests, groups } = suite;
  const group = { tests: testsOf(suite), setupFiles: [], imports: { roots: [] } };
  const blank = { command: [], env: {}, configFiles: [], toolPackages: [] };
  return { ...blank, runner, language, dir, doubt, unlistedTests, groups: groups.length > 0 ? [group] : [] };
}

function identityOf(suite: Suite): string {
  return JSON.stringify([suiteLabel(suite), isIndivisible(suite), testsOf(suite).sort()]);
}
