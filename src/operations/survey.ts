// Everything that is known of a checkout before any test is chosen.
import { type Base, findBase } from '../change/base.ts';
import { readSnapshot, type Snapshot } from '../change/snapshot.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { repositoryName } from '../checkout/repository.ts';
import { type LoadedConfig, loadConfig } from '../config/load.ts';
import type { FileTree } from '../languages/file-tree.ts';
import { PROJECT_FILES } from '../languages/index.ts';
import { Sources } from '../languages/sources.ts';
import { once } from '../model/collections.ts';
import { CONFIG_FILES, type Config, EMPTY_CONFIG } from '../model/config.ts';
import { parentOf } from '../model/paths.ts';
import type { Suite } from '../model/suite.ts';
import { isTestSide } from '../model/test-side.ts';
import { grouped } from '../model/wording.ts';
import { RUNNERS } from '../runners/index.ts';
import { decode } from '../system/files.ts';
import { discoverSuites } from './discover.ts';
import { askStore, type Workspace } from './workspace.ts';

export interface SurveyRequest {
  base?: string;
  repo?: string;
  variant?: string;
  args?: readonly string[];
  /** Holds at both ends of the change, whatever the files there say. */
  config?: LoadedConfig;
}

export interface Survey extends Omit<Workspace, 'checkout'> {
  checkout: Checkout;
  sources: Sources;
  base: Base;
  /** The base's files, where there is a base. */
  snapshot?: Snapshot;
  head: LoadedConfig;
  baseConfig: Config;
  /** Those that are left out included. */
  suites: Suite[];
  repoName(): Promise<string>;
}

const RUNNER_NAMES = RUNNERS.map(({ name }) => name);
const COMPLETED_COMMITS_TRIED = 50;

export async function takeSurvey(request: SurveyRequest, workspace: Workspace): Promise<Survey> {
  const { repository, branches } = workspace;
  const repoName = once(async () => request.repo || repositoryName(repository));
  const completedCommits = async (): Promise<string[]> => {
    const repo = await repoName();
    const asking = askStore(repository, (store) =>
      store.completedCommits(repo, request.variant ?? '', COMPLETED_COMMITS_TRIED),
    );
    // With no commit to start from everything runs, which is also the answer to a store that fails.
    return (await asking.catch(() => [])) ?? [];
  };

  const base = await findBase(repository, { ref: request.base, branches, completedCommits });
  const snapshot =
    base.commit === undefined
      ? undefined
      : await readSnapshot(repository.root, base.commit, workspace.checkout);
  const checkout = await workspace.checkout;
  const head = request.config ?? (await readConfig(checkout));
  const baseConfig =
    snapshot && !request.config ? await configAt(snapshot, checkout, head.config) : head.config;

  const sources = new Sources(checkout, repository.stateDir, (count) => {
    if (count % 50 === 0) workspace.progress(`reading sources (${grouped(count)} so far)`);
  });
  // A change cannot turn off its own tests.
  const isOffAtBase = ({ name, dir }: Config['runners'][number]): boolean =>
    baseConfig.runners.some((other) => other.name === name && other.dir === dir && !other.enabled);
  const overrides = head.config.runners.filter((override) => override.enabled || isOffAtBase(override));
  const suites = await discoverSuites(workspace, { checkout, sources, overrides, args: request.args ?? [] });
  return { ...workspace, checkout, sources, base, snapshot, head, baseConfig, suites, repoName };
}

export function readConfig({ read }: Pick<Checkout, 'read'>): Promise<LoadedConfig> {
  return loadConfig(read, RUNNER_NAMES);
}

export async function configAt(snapshot: Snapshot, checkout: Checkout, current: Config): Promise<Config> {
  if (CONFIG_FILES.every((file) => snapshot.files.get(file) === checkout.files.get(file))) return current;
  const contents = await snapshot.read(CONFIG_FILES);
  const read = (file: string): string | undefined => {
    const content = contents.get(file);
    return content && decode(content);
  };
  // This change may be the one that mends it.
  return readConfig({ read }).then(
    ({ config }) => config,
    () => EMPTY_CONFIG,
  );
}

/** A manifest among the tests belongs to a sample, and makes no project of its folder. */
export function projectFolders(tree: FileTree, suites: readonly Suite[]): Set<string> {
  const manifests = PROJECT_FILES.flatMap((name) => tree.named(name)).filter((path) => !isTestSide(path));
  return new Set([...manifests.map(parentOf), ...suites.map(({ dir }) => dir)]);
}
