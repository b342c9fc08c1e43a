import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { toRepositoryPath } from '../../checkout/checkout.ts';
import { childOf, relativeTo, upFrom } from '../../model/paths.ts';
import { readText } from '../../system/files.ts';
import { readPyproject, tableAt } from './config-file.ts';
import { firstExisting, pytestScriptIn, pythonIn, sitePackagesIn } from './installation.ts';
import type { Settings } from './settings.ts';
import { locate, type Tree } from './tree.ts';

/** How pytest is started in one folder. */
export interface Launcher {
  command: string[];
  /** Absolute, where it is evident. */
  python?: string | undefined;
  /** A virtualenv that a developer would activate first. */
  inactiveEnvironment?: string | undefined;
  unavailable?: string;
  setUp?: string[];
}

const VIRTUALENV_NAMES = ['.venv', 'venv', 'env', '.env'];
const AS_MODULE = ['-m', 'pytest'];

export function findLauncher(tree: Tree, settings: Settings): Launcher {
  const { given, dir } = settings;
  if (!given)
    return fromEnvironment(tree, settings) ?? fromManager(tree, settings) ?? fromPath(tree, settings);
  const [name = ''] = given.argv;
  const program = /[\\/]/.test(name) ? resolve(tree.root, dir, name) : onPath(name, settings);
  const python = program && /^py/.test(basename(program)) ? pythonOf(program, settings) : undefined;
  return { command: given.argv, python: python ?? fromEnvironment(tree, settings)?.python };
}

function fromEnvironment(tree: Tree, settings: Settings): Launcher | undefined {
  const { dir, env } = settings;
  // Conda activates its base environment in every shell, whatever the project.
  const active = [env.VIRTUAL_ENV, env.CONDA_DEFAULT_ENV === 'base' ? undefined : env.CONDA_PREFIX];
  const own = upFrom(dir).flatMap((folder) => VIRTUALENV_NAMES.map((name) => join(tree.root, folder, name)));
  for (const prefix of [...active, ...own]) {
    const python = prefix && pythonIn(prefix);
    if (!prefix || !python) continue;
    const script = pytestScriptIn(prefix);
    if (!script && !sitePackagesIn(prefix).some((folder) => existsSync(join(folder, 'pytest')))) continue;
    const isActive = active.includes(prefix);
    // A script names its Python by an absolute path, which is wrong once the checkout has moved.
    const isUsable = script !== undefined && pythonOf(script, settings)?.startsWith(prefix);
    const command =
      isUsable && findsOwnFolder(tree, settings)
        ? [spell(tree, settings, script)]
        : [spell(tree, settings, python), ...AS_MODULE];
    return { command, python, inactiveEnvironment: isActive ? undefined : prefix };
  }
  return undefined;
}

function fromManager(tree: Tree, settings: Settings): Launcher | undefined {
  const locksPytest = (name: string): boolean =>
    upFrom(settings.dir).some((folder) => /^name = "pytest"/m.test(tree.read(childOf(folder, name)) ?? ''));
  const pytest = findsOwnFolder(tree, settings) ? ['pytest'] : ['python', ...AS_MODULE];
  if (locksPytest('uv.lock') && onPath('uv', settings)) {
    const uv = ['uv', 'run', '--frozen', ...uvOptions(tree, settings.dir)];
    return { command: [...uv, ...pytest], setUp: [...uv, 'python', '-c', ''] };
  }
  if (locksPytest('poetry.lock') && onPath('poetry', settings))
    return { command: ['poetry', 'run', ...pytest] };
  return undefined;
}

/** uv installs only the `dev` group unasked. */
function uvOptions(tree: Tree, dir: string): string[] {
  const pyproject = readPyproject(tree, dir);
  const withPytest = (...keys: string[]): string[] =>
    Object.entries(tableAt(pyproject, ...keys) ?? {})
      .filter(([, requirements]) => /"pytest\b/.test(JSON.stringify(requirements)))
      .map(([name]) => name);
  const groups = withPytest('dependency-groups');
  const extras = withPytest('project', 'optional-dependencies');
  const best = (names: string[]): string => names.find((name) => /^test/.test(name)) ?? names[0] ?? '';
  if (groups.includes('dev')) return [];
  if (groups.length > 0) return ['--group', best(groups)];
  return extras.length > 0 ? ['--extra', best(extras)] : [];
}

function fromPath(tree: Tree, settings: Settings): Launcher {
  const script = onPath('pytest', settings);
  if (!script) {
    return {
      command: ['pytest'],
      unavailable:
        'pytest was not found in a virtualenv or on PATH. Install it (`python -m pip install pytest`), or give its command in a [[runner]] table of .thresher.toml',
    };
  }
  const python = pythonOf(script, settings);
  const asModule = python !== undefined && !findsOwnFolder(tree, settings);
  return { command: asModule ? [spell(tree, settings, python), ...AS_MODULE] : ['pytest'], python };
}

/** Where the config says what is importable, the bare script will do. `python -m` adds the folder it starts in. */
function findsOwnFolder(tree: Tree, { configDir, words }: Settings): boolean {
  return locate(tree.root, configDir, words('pythonpath') ?? []).length > 0;
}

/** The Python that a script runs under. A shim or an .exe names none, but has it close by. */
function pythonOf(program: string, settings: Settings): string | undefined {
  if (/^(?:python|pypy)/.test(basename(program))) return program;
  const [, viaEnv, named] =
    /^#! *(\S*env +)?(\S*(?:python|pypy)[\w.]*)(?:\s|$)/.exec(readText(program) ?? '') ?? [];
  if (named) return viaEnv ? onPath(named, settings) : named;
  return firstExisting(dirname(program), ['python', 'python3', 'python.exe', '../python.exe']);
}

function onPath(name: string, { env }: Settings): string | undefined {
  const names = process.platform === 'win32' ? [`${name}.exe`, `${name}.cmd`, `${name}.bat`] : [name];
  for (const folder of (env.PATH ?? env.Path ?? '').split(delimiter).filter(Boolean)) {
    const program = firstExisting(resolve(folder), names);
    if (program) return program;
  }
  return undefined;
}

/** The shortest spelling that starts this very program from the suite's folder. */
function spell(tree: Tree, settings: Settings, program: string): string {
  const path = toRepositoryPath(tree.root, program);
  if (path !== undefined) return relativeTo(settings.dir, path).replace(/^[^/]*$/, './$&');
  const name = basename(program, '.exe');
  return onPath(name, settings) === program ? name : program;
}
