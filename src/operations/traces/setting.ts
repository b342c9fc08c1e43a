// What decides whether a recording may speak here: its suite, its environment, and who made it.
import { hostname } from 'node:os';
import { type Branches, isCi, isOnDefaultBranch } from '../../checkout/repository.ts';
import type { Anatomy } from '../../languages/anatomy.ts';
import type { FileTree } from '../../languages/file-tree.ts';
import { languageOf, resolversOf } from '../../languages/index.ts';
import { getOrCreate, once } from '../../model/collections.ts';
import type { Suite } from '../../model/suite.ts';
import { runnerOf } from '../../runners/index.ts';
import type { Resolve } from '../../selection/traces/mention-index.ts';
import { branchScope, type RecordingKey } from '../../store/store.ts';
import { digest } from '../../system/files.ts';
import type { Survey } from '../survey.ts';

export interface TraceRequest {
  variant?: string;
  /** For every runner that is started. */
  args?: readonly string[];
}

/** Raise it when a tracer comes to see more, so that the traces which lack that spare no test. */
const TRACER_REVISION = 2;
/** A shell or a terminal changes these by itself, and npm and the runners set the rest. */
const VOLATILE =
  /^(?:_|SHLVL|(?:OLD)?PWD|COLUMNS|LINES|WINDOWID|(?:TERM_SESSION|ITERM_SESSION)_ID|TMUX_PANE|SSH_\w+|INIT_CWD|npm_\w+|PYTEST_CURRENT_TEST|THRESHER_\w+)$/;
/** Runtimes read these without asking. */
const READ_BY_RUNTIMES = [
  'TZ',
  'NODE_ENV',
  'NODE_OPTIONS',
  'PYTEST_ADDOPTS',
  'PYTEST_PLUGINS',
  'PYTHONWARNINGS',
  'PYTHONOPTIMIZE',
];

/** Undefined for a suite that cannot be traced. */
export async function recordingKey(
  survey: Survey,
  suite: Suite,
  { variant = '', args = [] }: TraceRequest,
): Promise<RecordingKey | undefined> {
  const own = runnerOf(suite).environmentOf?.(suite, survey.repository.root, args);
  if (!own) return undefined;
  const { platform, arch, env } = process;
  const command = suite.command.map((word) => word.replaceAll(survey.repository.root, ''));
  return {
    repo: await survey.repoName(),
    suite: digest(JSON.stringify([suite.runner, suite.dir])),
    environment: digest(
      JSON.stringify([
        TRACER_REVISION,
        platform,
        arch,
        variant,
        command,
        suite.env,
        READ_BY_RUNTIMES.map((name) => env[name]),
        own,
      ]),
    ),
  };
}

/** What CI records for a branch speaks for that branch alone. A fork's branch may be called `main` too. */
export function scopeOf(branches: Branches, isTrusted: boolean): string {
  if (isTrusted || !isCi()) return '';
  return isOnDefaultBranch(branches) ? `edited ${branches.current}` : branchScope(branches.current ?? '');
}

/** Undefined for a variable whose value tells nothing. */
export function hashOfVariable(name: string): string | undefined {
  return VOLATILE.test(name) ? undefined : digest(JSON.stringify([name, process.env[name]]));
}

export function hashOfSurroundings(root: string): string {
  return digest(
    JSON.stringify([
      hostname(),
      root,
      Object.keys(process.env)
        .sort()
        .flatMap((name) => hashOfVariable(name) ?? []),
    ]),
  );
}

export interface CodeReader {
  anatomyOf(path: string): Anatomy | undefined;
  resolve: Resolve;
}

export function createCodeReader({ sources }: Survey, suite: Suite, tree: () => FileTree): CodeReader {
  const anatomies = new Map<string, Anatomy | undefined>();
  const resolvers = once(() => resolversOf(suite, tree(), sources));
  return {
    anatomyOf: (path) =>
      getOrCreate(anatomies, path, () => {
        const language = languageOf(path);
        return language?.name === suite.language ? sources.anatomy(language, path) : undefined;
      }),
    resolve: (from, specifier) => {
      const found = resolvers().map((resolver) => resolver.resolve(from, { specifier, kind: 'mock' }));
      return found.some(({ doubt }) => doubt)
        ? undefined
        : found.flatMap(({ files, standIns = [] }) => [...files, ...standIns]);
    },
  };
}
