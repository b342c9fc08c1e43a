import { childOf, parentOf, upFrom } from '../../model/paths.ts';
import { parseCommand } from '../../system/shell-words.ts';
import { type Arguments, parseArguments, splitSetting } from './arguments.ts';
import { type ConfigFile, locateConfig, readConfig } from './config-file.ts';
import { locate, type Tree } from './tree.ts';

/** A command from `.thresher.toml`, taken apart. */
export interface GivenCommand {
  env: Record<string, string>;
  /** Without its targets. */
  argv: string[];
  /** What follows `pytest`, without the targets. */
  args: string[];
  targets: string[];
}

/** What pytest is told in one folder, by its config file, the environment and the command together. */
export interface Settings {
  dir: string;
  given: GivenCommand | undefined;
  env: Record<string, string | undefined>;
  config: ConfigFile | undefined;
  /** The folder that paths in the config file start from. */
  configDir: string;
  rootDir: string;
  /** No `conftest.py` above this folder is loaded. */
  confcutDir: string;
  args: Arguments;
  doubt: string | undefined;
  /** A setting that is a list of words. */
  words(key: string): string[] | undefined;
  lines(key: string): string[];
  option(name: string): string[];
}

export function readSettings(tree: Tree, dir: string, command: string | undefined): Settings {
  const given = command === undefined ? undefined : takeApart(command);
  const env = { ...process.env, ...given?.env };
  const givenWords = [...splitSetting(env.PYTEST_ADDOPTS ?? ''), ...(given?.args ?? [])];
  const targetWords = ['--', ...(given?.targets ?? [])];
  const early = parseArguments([...givenWords, ...targetWords]);
  const config = chooseConfig(tree, dir, early);
  const values = { ...config?.values, ...overriddenValues(early) };
  const list = (key: string, split: (text: string) => string[]): string[] | undefined => {
    const value = values[key];
    if (value === undefined) return undefined;
    return Array.isArray(value) ? value.map(String) : split(String(value));
  };
  const args = parseArguments([...(list('addopts', splitSetting) ?? []), ...givenWords, ...targetWords]);
  Object.assign(values, overriddenValues(args));

  const folderFrom = (from: Arguments, name: string): string | undefined =>
    locate(tree.root, dir, from.options.get(name) ?? []).at(-1);
  const configDir = config ? parentOf(config.path) : dir;
  const setupDir = upFrom(dir).find((folder) => tree.files.has(childOf(folder, 'setup.py')));
  const rootDir = folderFrom(early, '--rootdir') ?? (config ? configDir : (setupDir ?? dir));
  const usualConfcutDir = config ? configDir : rootDir;
  const argumentFile = args.targets.find((word) => word.startsWith('@'));
  return {
    dir,
    given,
    env,
    config,
    configDir,
    rootDir,
    // A folder above the repository cuts nothing off.
    confcutDir: args.options.has('--confcutdir') ? (folderFrom(args, '--confcutdir') ?? '') : usualConfcutDir,
    args,
    doubt:
      config?.problem ?? (argumentFile && `pytest takes arguments from the file ${argumentFile.slice(1)}`),
    words: (key) => list(key, splitSetting),
    lines: (key) => list(key, (text) => text.split('\n').filter(Boolean)) ?? [],
    option: (name) => args.options.get(name) ?? [],
  };
}

function takeApart(command: string): GivenCommand {
  const { env, argv } = parseCommand(command);
  // `uv run --with pytest pytest` names it twice.
  const program = argv.findIndex(
    (word, index) =>
      /(?:^|[\\/]|^-m)py\.?test(?:-3|\.exe)?$/.test(word) && !argv[index - 1]?.startsWith('--with'),
  );
  if (program === -1) return { env, argv, args: [], targets: [] };
  const { targets, withoutTargets: args } = parseArguments(argv.slice(program + 1));
  return { env, argv: [...argv.slice(0, program + 1), ...args], args, targets };
}

function chooseConfig(tree: Tree, dir: string, { options, targets }: Arguments): ConfigFile | undefined {
  const named = options.get('-c')?.at(-1);
  if (named === undefined) return locateConfig(tree, commonFolder(tree, dir, targets));
  const [path] = locate(tree.root, dir, [named]);
  if (path !== undefined && tree.read(path) !== undefined)
    return readConfig(tree, path) ?? { path, values: {} };
  const problem = `the config file ${named} is not in the repository`;
  return { path: path ?? childOf(dir, 'pytest.ini'), values: {}, problem };
}

/** Given paths, pytest looks for its config from the folder that holds them all. */
function commonFolder(tree: Tree, dir: string, targets: readonly string[]): string {
  const chains = locate(tree.root, dir, targets).map(upFrom);
  const holdsAll = (folder: string): boolean =>
    tree.folders.has(folder) && chains.every((chain) => chain.includes(folder));
  return chains[0]?.find(holdsAll) ?? dir;
}

function overriddenValues({ options }: Arguments): Record<string, string> {
  return Object.fromEntries((options.get('-o') ?? []).map((pair) => pair.split(/=(.*)/s, 2)));
}
