// Which package.json scripts can run before or around the tests.
import { addTo } from '../../../model/collections.ts';
import { entriesOf, type Table, textOf } from '../../package-values.ts';
import { DEPENDENCY_KEYS, rangesIn } from './instances.ts';

const STARTING_POINT = /^(?:(?:pre|post)?test.*|install|prepare|prepublish|dependencies|build)$/;
const TEST_RUNNER =
  /\b(?:jest|vitest|playwright|mocha|ava|pytest)\b|\s--test\b|\b(?:bun|scripts|craco) test\b/;
/** What Playwright's `webServer` usually starts. */
const SERVERS = ['start', 'dev', 'serve', 'preview'];

/** Takes several manifests as one, since a workspace's root can call the scripts of its packages. */
export function scriptsThatTestsReach(manifests: readonly Table[]): Set<string> {
  const commands = new Map<string, string[]>();
  const reached = new Set(['install', 'prepare', 'build']);
  for (const manifest of manifests) {
    for (const [name, value] of entriesOf(manifest.scripts)) {
      const command = Array.isArray(value) ? value.join(' ') : textOf(value);
      addTo(commands, name, command);
      if (STARTING_POINT.test(name) || TEST_RUNNER.test(command)) reached.add(name);
    }
    if (rangesIn(manifest, DEPENDENCY_KEYS).has('@playwright/test'))
      for (const name of SERVERS) reached.add(name);
  }
  const expanded = new Set<string>();
  for (const name of reached) {
    const called = (commands.get(name) ?? []).flatMap((command) => command.split(/[\s"'`;&|()=,]+/));
    for (const word of [`pre${name}`, `post${name}`, ...called]) {
      if (expanded.has(word)) continue;
      expanded.add(word);
      for (const script of scriptsNamedBy(word, commands)) reached.add(script);
    }
  }
  return reached;
}

/** A word may be a name, `npm:name`, a glob as in `run-s gen:*`, or pnpm's `/^gen:/`. */
function scriptsNamedBy(word: string, commands: ReadonlyMap<string, unknown>): string[] {
  const name = word.replace(/^(?:npm|pnpm|yarn|bun):/, '');
  const isPattern = /^\/.+\/$|^\/\^/.test(name) || (/[*{]/.test(name) && !name.includes('/'));
  if (!isPattern) return commands.has(name) ? [name] : [];
  const fixedPart = /^(?:\/\^?)?([\w:-]*)/.exec(name)?.[1] ?? '';
  // Without a fixed part it is a shell glob or variable, unless it has a script's colon or is pnpm's form.
  if (!fixedPart && !/^\/|:/.test(name)) return [];
  return [...commands.keys()].filter((script) => script.includes(fixedPart));
}
