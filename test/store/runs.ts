import { onTestFinished } from 'vitest';
import type { Outcome, TestResult } from '../../src/model/result.ts';
import { openStore } from '../../src/store/open.ts';
import { packRecording } from '../../src/store/packed-traces.ts';
import type { NewRecording, NewRun } from '../../src/store/store.ts';
import { Project } from '../support/project.ts';

export const REPO = 'acme/shop';

export async function newStore() {
  const store = await openStore(new Project().root);
  onTestFinished(() => store.close());
  return store;
}

export function result(id: string, outcome: Outcome, more: Partial<TestResult> = {}): TestResult {
  return { id, file: id.split('::')[0], outcome, durationMs: 1, ...more };
}

/** A run on `main` that started this many minutes into 2025. */
export function run(minute: number, results: TestResult[], more: Partial<NewRun> = {}): NewRun {
  return {
    repo: REPO,
    source: 'run',
    branch: 'main',
    trusted: false,
    complete: false,
    variant: '',
    startedAt: new Date(Date.UTC(2025, 0, 1, 0, minute)),
    results,
    wholeFiles: [],
    ...more,
  };
}

export const KEY = { repo: REPO, suite: 's', environment: 'e' };

/** One with no tests, made this many minutes into 2025 on the default branch or on another. */
export function recording(id: string, minute: number, branch?: string): NewRecording {
  const users = () => ({ starts: Uint32Array.of(0), steps: new Int32Array() });
  const tree = { commit: id, edits: [] };
  return {
    ...KEY,
    id,
    scope: branch ? `branch ${branch}` : '',
    trusted: !branch,
    tree: 't',
    recordedAt: run(minute, []).startedAt,
    worth: new Map(),
    packed: packRecording({
      tree,
      ignored: [],
      variables: [],
      surroundings: '',
      inputs: [],
      files: [],
      users,
    }),
  };
}
