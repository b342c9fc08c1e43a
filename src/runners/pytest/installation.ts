import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type EntryPoint, entryPointsInLines } from '../../languages/python/entry-points.ts';
import { readText } from '../../system/files.ts';

/** What is installed in a Python environment, read from its folders. */
export interface Installed {
  /** Folders that `.pth` files and editable installs make importable, absolute. */
  paths: string[];
  /** The plugins that pytest loads unasked. */
  plugins: { distribution: string; modules: string[] }[];
}

export function pythonIn(prefix: string): string | undefined {
  return firstExisting(prefix, ['bin/python', 'bin/python3', 'Scripts/python.exe', 'python.exe']);
}

export function pytestScriptIn(prefix: string): string | undefined {
  return firstExisting(prefix, ['bin/pytest', 'Scripts/pytest.exe']);
}

export function firstExisting(folder: string, names: readonly string[]): string | undefined {
  return names.map((name) => join(folder, name)).find((path) => existsSync(path));
}

export function prefixOf(python: string): string {
  const folder = dirname(python);
  return ['bin', 'Scripts'].includes(basename(folder)) ? dirname(folder) : folder;
}

export function sitePackagesIn(prefix: string): string[] {
  const versions = namesIn(join(prefix, 'lib')).filter((name) => /^(?:python|pypy)\d/.test(name));
  return [...versions.map((version) => join('lib', version)), 'Lib']
    .map((library) => join(prefix, library, 'site-packages'))
    .filter((path) => existsSync(path));
}

/** False where packages also come from places that only that Python can name. */
export function isSelfContained(prefix: string): boolean {
  const config = readText(join(prefix, 'pyvenv.cfg'));
  if (config === undefined) return existsSync(join(prefix, 'conda-meta'));
  return !/^include-system-site-packages\s*=\s*true/im.test(config);
}

export function readInstalled(sitePackages: string): Installed {
  const installed: Installed = { paths: [], plugins: [] };
  for (const name of namesIn(sitePackages)) {
    const read = (file = ''): string => readText(join(sitePackages, name, file)) ?? '';
    if (/\.(?:pth|egg-link)$/.test(name)) {
      const lines = read().match(/^(?!#|import\s)\S.*/gm) ?? [];
      installed.paths.push(...lines.map((line) => resolve(sitePackages, line.trimEnd())));
    } else if (/^__editable__.*_finder\.py$/.test(name)) {
      installed.paths.push(...mappedRoots(read()));
    } else if (/\.(?:dist|egg)-info$/.test(name)) {
      const modules = pluginModules(entryPointsInLines(read('entry_points.txt').split('\n')));
      if (modules.length > 0)
        installed.plugins.push({ distribution: name.replace(/-.*|\.egg-info$/, ''), modules });
    }
  }
  return installed;
}

export function pluginModules(entryPoints: readonly EntryPoint[]): string[] {
  return entryPoints.flatMap(({ group, module }) => (group === 'pytest11' ? module : []));
}

/** setuptools maps each package of an editable install to its folder. */
function mappedRoots(finder: string): string[] {
  const mapping = /^MAPPING\b.*/m.exec(finder)?.[0] ?? '';
  return [...mapping.matchAll(/'([\w.]+)': (['"])(.*?)\2/g)].map(([, module = '', , path = '']) =>
    resolve(path.replaceAll('\\\\', '\\'), ...module.split('.').map(() => '..')),
  );
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
