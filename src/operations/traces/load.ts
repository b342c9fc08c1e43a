// Reads the recordings that may speak for this checkout, and compares the tree of each with it.
import { type ChangeRequest, changedPaths, describeChanges, doubtAbout } from '../../change/change.ts';
import { type Comparison, compareFinely } from '../../change/comparison.ts';
import { Drafts } from '../../change/drafts.ts';
import { readSnapshot, type Snapshot } from '../../change/snapshot.ts';
import { idOfIgnored } from '../../checkout/checkout.ts';
import { FileTree } from '../../languages/file-tree.ts';
import { getOrCreate, once } from '../../model/collections.ts';
import { messageOf } from '../../model/errors.ts';
import type { RecordedTree, Recording } from '../../model/trace.ts';
import type { AgedRecording } from '../../selection/traces/witness.ts';
import { unpackRecording } from '../../store/packed-traces.ts';
import type { StoredRecordings } from '../../store/store.ts';
import type { Survey } from '../survey.ts';
import { hashOfSurroundings, hashOfVariable } from './setting.ts';

export interface LoadedTraces {
  recordings: AgedRecording[];
  /** Why a file that none of them knows has no trace. */
  absence: string;
}

const NO_COMMIT: Snapshot = { files: new Map(), unfetched: [], read: async () => new Map() };

export class TraceLoader {
  /** The paths that any compared tree has and the checkout lacks. Imports are resolved against these too. */
  readonly deleted = new Set<string>();
  readonly #survey: Survey;
  readonly #request: Omit<ChangeRequest, 'base'>;
  readonly #holds: (path: string) => boolean;
  readonly #drafts: Drafts;
  readonly #surroundings = once(() => hashOfSurroundings(this.#survey.repository.root));
  readonly #commits = new Map<string | null, Promise<Snapshot>>([[null, Promise.resolve(NO_COMMIT)]]);
  readonly #comparisons = new Map<string, Promise<Comparison>>();

  constructor(survey: Survey, request: Omit<ChangeRequest, 'base'>) {
    this.#survey = survey;
    this.#request = request;
    this.#holds = (path) => survey.checkout.files.has(path) || FileTree.of(survey.checkout).holds(path);
    this.#drafts = new Drafts(survey.repository.stateDir);
    if (survey.base.commit && survey.snapshot)
      this.#commits.set(survey.base.commit, Promise.resolve(survey.snapshot));
  }

  /** Lets a recording that was made on the base share the comparison with it. */
  adopt(commit: string, comparison: Comparison): void {
    this.#comparisons.set(keyOf({ commit, edits: [] }), Promise.resolve(comparison));
  }

  /** A recording that is damaged, or whose tree cannot be had, is left out. */
  async load({ recordings, areOnlyElsewhere }: StoredRecordings): Promise<LoadedTraces> {
    const loaded: LoadedTraces = {
      recordings: [],
      absence: areOnlyElsewhere
        ? 'the traces were recorded with another runtime, other packages, other arguments or another variant'
        : 'no trace of it has been recorded',
    };
    for (const { id, packed } of recordings) {
      try {
        loaded.recordings.push(await this.#age(id, unpackRecording(packed)));
      } catch (error) {
        if (this.#survey.signal.aborted) throw error;
        loaded.absence = `a recording cannot be used: ${messageOf(error)}`;
      }
    }
    return loaded;
  }

  async #age(id: string, recording: Recording): Promise<AgedRecording> {
    const { repository } = this.#survey;
    const { tree, ignored, variables, surroundings } = recording;
    return {
      id,
      recording,
      since: await getOrCreate(this.#comparisons, keyOf(tree), () => this.#compare(tree)),
      changedIgnored: ignored.flatMap(([path, was]) =>
        idOfIgnored(repository, this.#holds, path) === was ? [] : path,
      ),
      changedVariables: variables.flatMap(([name, was]) => (hashOfVariable(name) === was ? [] : name)),
      hasSameSurroundings: surroundings === this.#surroundings(),
    };
  }

  async #compare(tree: RecordedTree): Promise<Comparison> {
    const { checkout, repository } = this.#survey;
    const committed = getOrCreate(this.#commits, tree.commit, (commit) =>
      readSnapshot(repository.root, commit as string, Promise.resolve(checkout)),
    );
    const base = this.#drafts.restore(tree, await committed);
    const paths = changedPaths(base, checkout);
    if (base.unfetched.length > 0)
      throw new Error(`its commit ${tree.commit?.slice(0, 12)} is not in this clone`);
    const doubt = doubtAbout(base, checkout, paths);
    if (doubt) throw new Error(doubt);
    for (const path of paths) if (!checkout.files.has(path)) this.deleted.add(path);
    const request = { ...this.#request, base };
    return compareFinely(request, await describeChanges(request, paths));
  }
}

function keyOf(tree: RecordedTree): string {
  return JSON.stringify([tree.commit, tree.edits]);
}
