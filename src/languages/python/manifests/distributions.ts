// What is installed: https://packaging.python.org/specifications/recording-installed-packages/
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { addTo, unique } from '../../../model/collections.ts';
import { readText } from '../../../system/files.ts';
import { isMaintainersExtra } from './known-packages.ts';
import { normalise, parseRequirement } from './requirement.ts';

/** The metadata folders of each distribution, by its normalised name. Several environments count as one. */
export type Distributions = ReadonlyMap<string, readonly string[]>;

export interface Needs {
  required: string[];
  /** Through an extra. */
  optional: string[];
}

export interface Contents {
  /** Undefined where the metadata does not list the files. */
  importNames: string[] | undefined;
  /** Loads without an import: as a pytest plugin, or by a .pth file when Python starts. */
  loadsItself: boolean;
}

export function findDistributions(sitePackages: readonly string[]): Distributions {
  const distributions = new Map<string, string[]>();
  for (const site of sitePackages.filter(existsSync)) {
    for (const entry of readdirSync(site).sort()) {
      const name = /^(.+?)(?:-\d[^-]*(?:-py[\d.]+.*)?)?\.(?:dist|egg)-info$/.exec(entry)?.[1];
      if (name) addTo(distributions, normalise(name), join(site, entry));
    }
  }
  return distributions;
}

export function needsOf(folders: readonly string[]): Needs {
  const needs: Needs = { required: [], optional: [] };
  for (const line of folders.flatMap(requirementsIn)) {
    const { name, marker } = parseRequirement(line);
    const extras = [...marker.matchAll(/extra=="([^"]*)"/g)].map(([, extra = '']) => normalise(extra));
    if (name === undefined) continue;
    if (extras.length === 0) needs.required.push(name);
    else if (extras.some((extra) => !isMaintainersExtra(extra, name))) needs.optional.push(name);
  }
  return needs;
}

export function contentsOf(folders: readonly string[]): Contents {
  const read = (file: string): string[] => folders.flatMap((folder) => linesOf(join(folder, file)));
  const paths = read('RECORD').map((line) => /^"?([^,"]*)/.exec(line)?.[1]?.replaceAll('\\', '/') ?? '');
  const modules = paths.flatMap(
    (path) => /^([\p{L}\p{N}_]+)(?:\/|\.pyc?$|\.(?:[^/]*\.)?(?:so|pyd)$)/u.exec(path)?.[1] ?? [],
  );
  const listed = read('top_level.txt').map((line) => line.split('/', 1)[0] ?? line);
  const names = unique([...modules, ...listed]).filter(
    (name) => name !== '__pycache__' && !name.startsWith('__editable__'),
  );
  // An editable install's .pth file only adds its source to the path, and its RECORD lists none of that source.
  const editable = isEditable(folders);
  const startsWithPython =
    !editable && (paths.some((path) => /^[^/]+\.pth$/.test(path)) || names.includes('sitecustomize'));
  return {
    importNames: names.length > 0 || (paths.length > 0 && !editable) ? names.sort() : undefined,
    loadsItself: startsWithPython || read('entry_points.txt').includes('[pytest11]'),
  };
}

export function isEditable(folders: readonly string[]): boolean {
  return folders.some((folder) =>
    /"editable"\s*:\s*true/.test(readText(join(folder, 'direct_url.json')) ?? ''),
  );
}

function requirementsIn(folder: string): string[] {
  const metadata = readText(join(folder, 'METADATA')) ?? readText(join(folder, 'PKG-INFO')) ?? '';
  const [headers = ''] = metadata.split(/\r?\n\r?\n/, 1);
  const lines = [...headers.matchAll(/^Requires-Dist:(.*)$/gim)].map(([, line = '']) => line);
  let extra = '';
  // An egg lists them under `[extra:marker]` headings.
  for (const line of linesOf(join(folder, 'requires.txt'))) {
    if (line.startsWith('[')) extra = /^\[([^:\]]*)/.exec(line)?.[1] ?? '';
    else lines.push(extra ? `${line} ; extra == "${extra}"` : line);
  }
  return lines;
}

function linesOf(path: string): string[] {
  return (readText(path) ?? '')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}
