// https://packaging.python.org/specifications/entry-points/
import { parse as parseToml } from 'smol-toml';
import { extensionOf } from '../../model/paths.ts';
import { parseIni } from '../../system/ini.ts';
import { entriesOf, tableOf, textOf } from '../package-values.ts';
import { tokenize } from './tokens.ts';

/** A module that a project offers to whatever loads the group: pytest for `pytest11`, say. */
export interface EntryPoint {
  group: string;
  module: string;
}

const MAY_HOLD_ENTRY_POINTS = /entry[-_]points|poetry\.plugins/i;
/** `pytest11` or `[pytest11]`. */
const GROUP = /^\[?([\w.-]+)\]?$/;
/** `name = shop.plugin:Cart [extra]`, where the last two parts may be absent. */
const ENTRY = /^[^=#]*=\s*([A-Za-z_][\w.]*)\s*(?:$|[:[#])/;

/** Those of a `pyproject.toml`, `setup.cfg` or `setup.py`. */
export function declaredEntryPoints(path: string, text: string): EntryPoint[] {
  if (!MAY_HOLD_ENTRY_POINTS.test(text)) return [];
  try {
    if (extensionOf(path) === '.toml') return inPyproject(text);
    return entryPointsInLines(extensionOf(path) === '.py' ? linesOfSetupScript(text) : linesOfSetupCfg(text));
  } catch {
    // A project whose manifest does not parse cannot be installed, and so offers nothing.
    return [];
  }
}

/** Reads lines like those of an installed `entry_points.txt`: the name of a group, and then its entries. */
export function entryPointsInLines(lines: readonly string[]): EntryPoint[] {
  const found: EntryPoint[] = [];
  let group = '';
  for (const line of lines) {
    group = GROUP.exec(line.trim())?.[1] ?? group;
    const module = ENTRY.exec(line)?.[1];
    if (module) found.push({ group, module });
  }
  return found;
}

/** Its entries are programs, which no package loads. */
export function isCommand({ group }: EntryPoint): boolean {
  return /scripts$/i.test(group);
}

function inPyproject(text: string): EntryPoint[] {
  const { project, tool } = parseToml(text);
  const groups = [tableOf(project)['entry-points'], tableOf(tableOf(tool).poetry).plugins].flatMap(entriesOf);
  return groups.flatMap(([group, entries]) =>
    entriesOf(entries).map(([, target]) => ({ group, module: textOf(target).replace(/[\s:[].*/s, '') })),
  );
}

function linesOfSetupCfg(text: string): string[] {
  const sections = parseIni(text);
  const groups = sections.get('options.entry_points') ?? sections.get('entry_points') ?? [];
  return [...groups].flatMap(([group, entries]) => [group, ...entries.split('\n')]);
}

/** A group is a string or a keyword argument, and its entries are the strings that follow it. */
function linesOfSetupScript(text: string): string[] {
  const tokens = tokenize(text).flatMap((line) => line.tokens);
  return tokens.flatMap((token, at) =>
    tokens[at + 1]?.text === '=' ? token.text : (token.body?.split(/\n|\\n/) ?? []),
  );
}
