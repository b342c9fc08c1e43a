// Gathers what selection needs: the change, the history, the traces and, where they fall short, the graphs.
import { LAST_COMPLETED } from '../../change/base.ts';
import { changedPaths, describeChanges, doubtAbout } from '../../change/change.ts';
import { type Comparison, compareFinely } from '../../change/comparison.ts';
import { isCi } from '../../checkout/repository.ts';
import { buildGraphs, buildSupportGraphs } from '../../graph/build.ts';
import { FileTree } from '../../languages/file-tree.ts';
import type { FileChange } from '../../model/change.ts';
import { addTo, once } from '../../model/collections.ts';
import { messageOf } from '../../model/errors.ts';
import { globMatcher } from '../../model/globs.ts';
import type { Selection } from '../../model/selection.ts';
import type { Suite } from '../../model/suite.ts';
import { type SuiteInput, selectEverything, selectTests } from '../../selection/select.ts';
import type { StoredRecordings } from '../../store/store.ts';
import { projectFolders, type Survey } from '../survey.ts';
import { TraceLoader } from '../traces/load.ts';
import { createCodeReader, recordingKey, scopeOf, type TraceRequest } from '../traces/setting.ts';
import { askStore, wantsOnlyTrusted } from '../workspace.ts';

export interface ChoiceRequest extends TraceRequest {
  /** False to select from the import graph alone, and to record nothing. */
  trace?: boolean;
  /** False to run a test that has already passed with the same inputs. CI never reuses a pass. */
  reuse?: boolean;
  /** Select what the change reaches, and nothing that history or `always_run` would add or spare. */
  reachOnly?: boolean;
}

export interface Choice {
  selection: Selection;
  changes: FileChange[];
  /** Why the change was no guide. */
  unguided?: { reason: string; isEmpty: boolean };
}

interface History {
  openFailures: Map<string, string[]>;
  /** Only for the suites that have been traced, here or elsewhere. */
  stored: Map<Suite, StoredRecordings>;
  /** Uploaded and packed. It is asked for only where some suite has no traces. */
  coverage: Uint8Array[];
}

const NO_CHANGE: Comparison = { changes: [], edits: new Map(), folders: new Set() };

export async function choose(
  survey: Survey,
  suites: Suite[],
  request: ChoiceRequest,
  warnings: string[],
): Promise<Choice> {
  const { base, snapshot, checkout, sources, head, baseConfig } = survey;
  const all = (reason: string, isEmpty = false): Choice => ({
    selection: selectEverything(suites, reason),
    changes: [],
    unguided: { reason, isEmpty },
  });
  if (JSON.stringify(head.config.runners) !== JSON.stringify(baseConfig.runners))
    return all('a [[runner]] table of the config changed');
  const reuses = request.reuse !== false && !request.reachOnly && !isCi();
  const comparing = { checkout, sources, suites, isDeclaredGenerated: globMatcher(baseConfig.generated) };
  const paths = snapshot ? changedPaths(snapshot, checkout) : [];
  const doubt = 'problem' in base ? base.problem : snapshot && doubtAbout(snapshot, checkout, paths);
  const [described, { openFailures, stored, coverage: uploaded }] = await Promise.all([
    snapshot && !doubt ? describeChanges({ ...comparing, base: snapshot }, paths) : [],
    readHistory(survey, suites, request),
  ]);
  const leftovers = described.filter(
    ({ path, role }) => role === 'generated' && checkout.untracked.has(path),
  );
  const isEmpty = leftovers.length === paths.length && 'ref' in base;
  const everything =
    doubt ??
    (isEmpty ? `nothing has changed since ${base.ref}, which is no evidence that the tests pass` : undefined);
  if (everything !== undefined && (!reuses || stored.size === 0)) return all(everything, !doubt);
  const changes = everything === undefined ? described : [];

  const loader = new TraceLoader(survey, comparing);
  let change = NO_CHANGE;
  if (stored.size > 0 && snapshot && base.commit && everything === undefined) {
    change = await compareFinely({ ...comparing, base: snapshot }, changes);
    loader.adopt(base.commit, change);
  }
  const tree = once(() => FileTree.of(checkout, [...paths, ...loader.deleted]));
  const inputs: SuiteInput[] = [];
  for (const suite of suites) {
    const recordings = stored.get(suite);
    const traces = recordings && {
      ...(await loader.load(recordings)),
      ...createCodeReader(survey, suite, tree),
      change,
      reuses,
      supportGraphs: (isTraced: (path: string) => boolean) =>
        buildSupportGraphs(suite, tree(), sources, isTraced),
    };
    inputs.push({
      suite,
      traces,
      graphs: once(() => (suite.doubt === undefined ? buildGraphs(suite, tree(), sources) : [])),
    });
  }

  const coverage =
    uploaded.length > 0 && everything === undefined
      ? await (await import('../coverage/evidence.ts')).loadCoverage(survey, uploaded, comparing)
      : undefined;
  const withBase = <Rule>(of: (config: typeof baseConfig) => Rule[]): Rule[] => [
    ...of(head.config),
    ...(head.config === baseConfig ? [] : of(baseConfig)),
  ];
  const select = (suiteInputs: SuiteInput[]): Choice => ({
    changes,
    selection: selectTests({
      changes,
      everything,
      suites: suiteInputs,
      coverage,
      projects: projectFolders(tree(), suites),
      rules: {
        widening: {
          alwaysRun: request.reachOnly ? [] : withBase(({ alwaysRun }) => alwaysRun),
          depends: withBase(({ depends }) => depends),
        },
        narrowing: baseConfig.depends,
        openFailures: request.reachOnly ? new Map() : openFailures,
      },
      isTracked: (path) => checkout.files.has(path),
    }),
  });
  try {
    return select(inputs);
  } catch (error) {
    if (stored.size === 0) throw error;
    warnings.push(`The traces cannot be used, so the import graph decides: ${messageOf(error)}.`);
    return select(inputs.map((input) => ({ ...input, traces: undefined })));
  }
}

async function readHistory(
  survey: Survey,
  suites: readonly Suite[],
  request: ChoiceRequest,
): Promise<History> {
  const { repository, branches, base, repoName } = survey;
  const history: History = { openFailures: new Map(), stored: new Map(), coverage: [] };
  await askStore(repository, async (store) => {
    // From any other base, an untrusted failure may be this job's own, and its cause no longer in the change.
    const onlyTrusted = wantsOnlyTrusted(store, branches) && 'ref' in base && base.ref === LAST_COMPLETED;
    for (const { file, testId } of await store.openFailures(await repoName(), branches.current, onlyTrusted))
      if (file !== undefined) addTo(history.openFailures, file, testId);
    for (const suite of request.trace === false ? [] : suites) {
      const key = await recordingKey(survey, suite, request);
      const stored = key && (await store.recordings(key, ['', scopeOf(branches, false)]));
      if (stored && (stored.recordings.length > 0 || stored.areOnlyElsewhere))
        history.stored.set(suite, stored);
    }
    const isUntraced = (suite: Suite): boolean => !history.stored.get(suite)?.recordings.length;
    if (request.trace !== false && suites.some(isUntraced))
      history.coverage = await store.coverage(await repoName());
  });
  return history;
}
