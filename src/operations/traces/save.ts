// Turns what the probes logged into a recording of the tree that was tested.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { changedPaths } from '../../change/change.ts';
import { Drafts } from '../../change/drafts.ts';
import { readSnapshot } from '../../change/snapshot.ts';
import { type Checkout, idOfIgnored, readCheckout, treeId } from '../../checkout/checkout.ts';
import { FileTree } from '../../languages/file-tree.ts';
import { LANGUAGES } from '../../languages/index.ts';
import { isInOutputFolder } from '../../languages/js/files.ts';
import { unique } from '../../model/collections.ts';
import { isGenerated } from '../../model/generated.ts';
import type { SuiteSelection } from '../../model/selection.ts';
import type { Suite } from '../../model/suite.ts';
import { type Input, type RecordedTree, UNKNOWN_CONTENT } from '../../model/trace.ts';
import { assemble } from '../../recording/assemble.ts';
import type { SuiteRun, Tracing } from '../../runners/runner.ts';
import { packRecording } from '../../store/packed-traces.ts';
import type { NewRecording, RecordingKey } from '../../store/store.ts';
import { Cache } from '../../system/cache.ts';
import type { Origin } from '../record/origin.ts';
import type { Survey } from '../survey.ts';
import {
  createCodeReader,
  hashOfSurroundings,
  hashOfVariable,
  recordingKey,
  scopeOf,
  type TraceRequest,
} from './setting.ts';

export interface TracedRun {
  survey: Survey;
  origin: Omit<Origin, 'warnings'>;
  key: RecordingKey;
  part: SuiteSelection;
  folder: string;
  run: SuiteRun;
}

/** Undefined for a suite that cannot be traced. */
export async function prepareTracing(
  survey: Survey,
  suite: Suite,
  request: TraceRequest,
  folder: string,
): Promise<{ key: RecordingKey; tracing: Tracing } | undefined> {
  const { checkout, sources } = survey;
  const key = await recordingKey(survey, suite, request);
  if (!key) return undefined;
  for (const name of ['logs', 'code']) mkdirSync(join(folder, name), { recursive: true });
  writeFileSync(join(folder, 'root'), checkout.root);
  const language = LANGUAGES[suite.language];
  const shared = language.tracerNeedsKeepers ? [...checkout.files.keys()].filter(language.owns) : [];
  const keepers = new Map(shared.map((path) => [path, sources.keepers(language, path)]));
  const cache: Tracing['cache'] = (name) => new Cache(survey.repository.stateDir, name);
  return { key, tracing: { folder, keepers, cache } };
}

/** Undefined where no test left a trace. */
export async function makeRecording(traced: TracedRun): Promise<NewRecording | undefined> {
  const { survey, origin, key, part, folder, run } = traced;
  const { repository, checkout, branches, startedAt } = survey;
  const { suite, worth } = part;
  const afterwards = readCheckout(repository);
  afterwards.catch(() => {});
  const files = FileTree.of(checkout);
  const assembled = assemble({
    ...createCodeReader(survey, suite, () => files),
    ...run,
    suite,
    folder,
    skipsForGood: (path) => LANGUAGES[suite.language].skipsForGood?.(checkout.read(path) ?? '') === true,
    root: repository.root,
    isTracked: (path) => checkout.files.has(path),
    isRebuilt: (path) => run.wasBuilt === true && (!checkout.files.has(path) || isInOutputFolder(path)),
  });
  if (assembled.files.length === 0) return undefined;

  const pathsOf = (...kinds: Input[0][]): string[] =>
    unique(assembled.inputs.flatMap(([kind, path]) => (kinds.includes(kind) ? path : [])));
  const wasWritten = (path: string): boolean => {
    const absolute = join(repository.root, path);
    const stats = existsSync(absolute) ? statSync(absolute) : undefined;
    return stats?.isFile() === true && stats.ctimeMs > startedAt.getTime();
  };
  // An edit that was undone before the end shows only in the file's time.
  const rewritten = pathsOf('load', 'read').filter((path) => checkout.files.has(path) && wasWritten(path));
  const now = await afterwards;
  const tree = await treeOf(survey, origin.commit, [...changedPaths(checkout, now), ...rewritten]);
  new Drafts(repository.stateDir).keep(checkout, tree);

  const ignored = [
    ...pathsOf('load', 'read', 'probe').filter(
      (path) => !files.holds(path) && !now.files.has(path) && !isGenerated(path),
    ),
    ...pathsOf('list', 'tree').map((folder) => `${folder}/`),
  ];
  const packed = packRecording({
    ...assembled,
    tree,
    ignored: ignored.map((path) => [
      path,
      wasWritten(path) ? UNKNOWN_CONTENT : idOfIgnored(repository, files.holds, path),
    ]),
    variables: assembled.inputs.flatMap(([kind, , name]): [string, string][] => {
      const hash = kind === 'variable' ? hashOfVariable(name) : undefined;
      return hash ? [[name, hash]] : [];
    }),
    surroundings: hashOfSurroundings(repository.root),
  });
  const { branch, trusted } = origin;
  const scope = scopeOf(branches, trusted);
  return {
    ...key,
    id: randomUUID(),
    scope,
    branch,
    trusted,
    tree: treeId(checkout),
    recordedAt: startedAt,
    worth,
    packed,
  };
}

/** Given from the base where there is one, since that commit outlives a rebase. */
async function treeOf(
  survey: Survey,
  head: string | undefined,
  unsettled: readonly string[],
): Promise<RecordedTree> {
  const { base, checkout, repository } = survey;
  const commit = base.commit ?? head ?? null;
  const committed: Pick<Checkout, 'files'> =
    survey.snapshot ??
    (commit ? await readSnapshot(repository.root, commit, Promise.resolve(checkout)) : { files: new Map() });
  const edits = new Map(
    changedPaths(committed, checkout).map((path) => [path, checkout.files.get(path) ?? null]),
  );
  for (const path of unsettled)
    if (checkout.files.has(path) || !isGenerated(path)) edits.set(path, UNKNOWN_CONTENT);
  return { commit, edits: [...edits] };
}
