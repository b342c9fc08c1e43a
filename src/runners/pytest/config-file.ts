import { parse as parseToml } from 'smol-toml';
import { getOrCreate, isRecord } from '../../model/collections.ts';
import { messageOf } from '../../model/errors.ts';
import { baseName, childOf, upFrom } from '../../model/paths.ts';
import { parseIni } from '../../system/ini.ts';
import type { Tree } from './tree.ts';

/** Files that hold nothing but pytest's settings, and count even when empty. */
export const OWN_FILES = ['pytest.toml', '.pytest.toml', 'pytest.ini', '.pytest.ini'];
export const SHARED_FILES = ['pyproject.toml', 'tox.ini', 'setup.cfg'];
/** In the order that pytest tries them. */
export const CONFIG_NAMES = [...OWN_FILES, ...SHARED_FILES];

type Values = Record<string, unknown>;

export interface ConfigFile {
  path: string;
  values: Values;
  /** Why it could not be read. */
  problem?: string;
}

/** The file that pytest would use when started in `dir`. */
export function locateConfig(tree: Tree, dir: string): ConfigFile | undefined {
  const folders = upFrom(dir);
  for (const folder of folders) {
    const config = configIn(tree, folder);
    if (config) return config;
  }
  const path = folders
    .map((folder) => childOf(folder, 'pyproject.toml'))
    .find((file) => tree.files.has(file));
  return path === undefined ? undefined : { path, values: {} };
}

export function hasOwnConfig(tree: Tree, dir: string): boolean {
  const mentionsPytest = (name: string): boolean => {
    const path = childOf(dir, name);
    return tree.files.has(path) && (OWN_FILES.includes(name) || Boolean(tree.read(path)?.includes('pytest')));
  };
  return CONFIG_NAMES.some(mentionsPytest) && configIn(tree, dir) !== undefined;
}

function configIn(tree: Tree, dir: string): ConfigFile | undefined {
  for (const name of CONFIG_NAMES) {
    const config = readConfig(tree, childOf(dir, name));
    if (config) return config;
  }
  return undefined;
}

/** Undefined where the file is absent or says nothing to pytest. */
export function readConfig(tree: Tree, path: string): ConfigFile | undefined {
  return getOrCreate(tree.configs, path, () => parseConfig(tree, path));
}

function parseConfig(tree: Tree, path: string): ConfigFile | undefined {
  const text = tree.read(path);
  if (text === undefined) return undefined;
  const name = baseName(path);
  try {
    const values = name.endsWith('.toml') ? tomlValues(name, text) : iniValues(name, text);
    return values || OWN_FILES.includes(name) ? { path, values: values ?? {} } : undefined;
  } catch (error) {
    return { path, values: {}, problem: `${path} does not parse (${messageOf(error).split('\n')[0]})` };
  }
}

function iniValues(name: string, text: string): Values | undefined {
  const section = parseIni(text).get(name.endsWith('.cfg') ? 'tool:pytest' : 'pytest');
  return section && Object.fromEntries(section);
}

function tomlValues(name: string, text: string): Values | undefined {
  const document = parseToml(text);
  if (OWN_FILES.includes(name)) return tableAt(document, 'pytest');
  const { ini_options: options, ...native } = tableAt(document, 'tool', 'pytest') ?? {};
  if (Object.keys(native).length === 0) {
    if (isRecord(options)) return options;
    return name === 'pyproject.toml' ? undefined : tableAt(document, 'pytest');
  }
  if (Object.keys(options ?? {}).length > 0) throw new Error('it has both [tool.pytest] and its ini_options');
  return native;
}

/** Empty where there is no such file or it does not parse, which `locateConfig` reports. */
export function readPyproject(tree: Tree, dir: string): Values {
  try {
    return parseToml(tree.read(childOf(dir, 'pyproject.toml')) ?? '');
  } catch {
    return {};
  }
}

export function tableAt(document: unknown, ...keys: string[]): Values | undefined {
  const value = keys.reduce((table, key) => (isRecord(table) ? table[key] : undefined), document);
  return isRecord(value) ? value : undefined;
}
