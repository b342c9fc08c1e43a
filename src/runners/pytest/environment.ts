import { delimiter, join, resolve } from 'node:path';
import { getOrCreate, unique } from '../../model/collections.ts';
import { childOf, upFrom } from '../../model/paths.ts';
import { capture } from '../../system/process.ts';
import type { Discovery } from '../runner.ts';
import { type Installed, isSelfContained, prefixOf, readInstalled, sitePackagesIn } from './installation.ts';
import type { Launcher } from './launcher.ts';
import type { Settings } from './settings.ts';
import { locate } from './tree.ts';

/** Where a suite's imports are looked for. */
export interface Environment {
  /** Folders of the repository. */
  roots: string[];
  sitePackages: string[];
  plugins: Installed['plugins'];
}

const SITE_PACKAGES = /[\\/](?:site|dist)-packages$/;
const PRINT_PATH = 'import sys; print("\\n".join(sys.path))';

/** The projects of one repository mostly share an environment, which is then read once. */
export function createEnvironmentReader(
  discovery: Discovery,
): (settings: Settings, launcher: Launcher) => Promise<Environment> {
  const { root } = discovery.checkout;
  const installedIn = new Map<string, Installed>();
  return async (settings, launcher) => {
    const { dir, configDir, env, words } = settings;
    const searched = [
      ...(words('pythonpath') ?? words('python_paths') ?? []).map((path) => resolve(root, configDir, path)),
      ...(/(?:^| )-m ?pytest\b/.test(launcher.command.join(' ')) ? [join(root, dir)] : []),
      ...(env.PYTHONPATH ? env.PYTHONPATH.split(delimiter).map((path) => resolve(root, dir, path)) : []),
    ];
    const sitePackages = unique([
      ...searched.filter((path) => SITE_PACKAGES.test(path)),
      ...(await findSitePackages(discovery, settings, launcher)),
    ]);
    const installed = sitePackages.map((folder) => getOrCreate(installedIn, folder, readInstalled));
    const paths = [...searched, ...installed.flatMap(({ paths }) => paths)];
    return {
      roots: unique(
        locate(
          root,
          '',
          paths.filter((path) => !SITE_PACKAGES.test(path)),
        ),
      ),
      sitePackages,
      plugins: installed.flatMap(({ plugins }) => plugins),
    };
  };
}

async function findSitePackages(
  { checkout, remember, signal }: Discovery,
  { dir, env }: Settings,
  { python, command }: Launcher,
): Promise<string[]> {
  const ask = (argv: string[], inputs: string[]): Promise<string[]> => {
    // A version manager's shim chooses its Python by these.
    const choice = [env.PYENV_VERSION, env.ASDF_PYTHON_VERSION, ...inputs.map((path) => checkout.read(path))];
    return remember(`pytest ${JSON.stringify([argv, dir, choice])}`, async () => {
      const { status, stdout } = await capture({ argv, cwd: join(checkout.root, dir), signal });
      const lines = stdout.toString().split(/\r?\n/).filter(Boolean);
      return status === 0 ? { value: lines, inputs: [] } : { value: [], inputs: undefined };
    });
  };
  const above = (name: string): string[] => upFrom(dir).map((folder) => childOf(folder, name));
  if (python === undefined) {
    if (command[0] !== 'poetry') return [];
    return (await ask(['poetry', 'env', 'info', '--path'], above('poetry.lock'))).flatMap(sitePackagesIn);
  }
  if (isSelfContained(prefixOf(python))) return sitePackagesIn(prefixOf(python));
  const paths = await ask(
    [python, '-c', PRINT_PATH],
    [...above('.python-version'), ...above('.tool-versions')],
  );
  return paths.filter((path) => SITE_PACKAGES.test(path));
}
