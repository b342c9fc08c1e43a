import { unique } from '../../model/collections.ts';
import { childOf, parentOf, resolveFrom } from '../../model/paths.ts';
import type { Tree } from './tree.ts';

/** What a `conftest.py` or a plugin may do, judged by the names in its text. A mere mention counts. */
export interface Hooks {
  /** It acts on every test of the session, not only those in its folder. */
  actsOnSession: boolean;
  ignoresFiles: boolean;
  collectsFiles: boolean;
}

/** pytest calls these only for what lies in the conftest's own folder. */
const FOLDER_HOOK =
  /^(?:runtest_(?:setup|call|teardown|makereport)|generate_tests|pyfunc_call|ignore_collect|collect_(?:file|directory)|pycollect_\w+|assertrepr_compare)$/;
const HOOK = /\bdef\s+pytest_(\w+)|^\s*pytest_(\w+)\s*(?:=|\+=|:)/gm;
const HOOK_ELSEWHERE = /\bimport\s+(?:\([^)]*\)|.*)|\bspecname\s*=.*/g;
const PLUGIN_LIST = /\bpytest_plugins\b[^=\n]*=\s*(\[[^\]]*\]|\([^)]*\)|.*)/g;
const STAR_IMPORT = /^\s*from\s+(\.*)([\w.]*)\s+import\s+\*/gm;

export function readHooks(tree: Tree, file: string, roots: readonly string[]): Hooks {
  const text = textsBehind(tree, file, roots, new Set()).join('\n');
  const defined = [...text.matchAll(HOOK)].map(([, name, assigned]) => name ?? assigned ?? '');
  // Only from an import of names: `import pytest_asyncio` brings in no hook.
  const borrowed = [...text.replace(/^\s*import\s.*/gm, '').matchAll(HOOK_ELSEWHERE)].flatMap(
    ([names]) => names.match(/(?<=\bpytest_)\w+/g) ?? [],
  );
  return {
    actsOnSession: [...defined, ...borrowed].some((name) => !FOLDER_HOOK.test(name)),
    ignoresFiles: /\b(?:collect_ignore(?:_glob)?|pytest_ignore_collect|pytest_collect_directory)\b/.test(
      text,
    ),
    collectsFiles: /\bpytest_collect_(?:file|directory)\b|addinivalue_line\(\s*["']python_files/.test(text),
  };
}

/** The files that would be a module, whether they exist or not. */
export function moduleFiles(name: string, roots: readonly string[]): string[] {
  return unique(roots).flatMap((root) => {
    const stem = childOf(root, name.replaceAll('.', '/'));
    return [`${stem}.py`, childOf(stem, '__init__.py')];
  });
}

/** The file's text, and that of the local modules whose hooks it takes over. */
function textsBehind(tree: Tree, file: string, roots: readonly string[], seen: Set<string>): string[] {
  if (seen.has(file) || !tree.files.has(file)) return [];
  seen.add(file);
  const text = tree.read(file) ?? '';
  const folder = parentOf(file);
  const searched = [folder, ...roots];
  const plugins = [...text.matchAll(PLUGIN_LIST)]
    .flatMap(([, list]) => list?.match(/[\w.]+/g) ?? [])
    .flatMap((name) => moduleFiles(name, searched));
  const starred = [...text.matchAll(STAR_IMPORT)].flatMap(([, dots, name = '']) =>
    moduleFiles(name, dots ? [resolveFrom(folder, '../'.repeat(dots.length - 1)) ?? ''] : searched),
  );
  return [text, ...[...plugins, ...starred].flatMap((other) => textsBehind(tree, other, roots, seen))];
}
