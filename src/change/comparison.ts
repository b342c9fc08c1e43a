// A change as finely as a trace can use it: from the base, or from the tree that a recording was made on.
import type { Checkout } from '../checkout/checkout.ts';
import { EMPTY_ANATOMY } from '../languages/anatomy.ts';
import { FileTree } from '../languages/file-tree.ts';
import { LANGUAGES, languageOf, resolversOf } from '../languages/index.ts';
import type { FileChange } from '../model/change.ts';
import { once } from '../model/collections.ts';
import { ancestorsOf, parentOf } from '../model/paths.ts';
import { type ChangeRequest, hasOtherMode } from './change.ts';
import { compareAnatomies, type Edits, WHOLE_FILE } from './edits.ts';
import { type Modules, proveImports } from './quiet-imports.ts';

export interface Comparison {
  changes: readonly FileChange[];
  /** For each source that was edited, and in a compiled language for those added or deleted too. */
  edits: ReadonlyMap<string, Edits>;
  /** The folders that appeared or vanished. */
  folders: ReadonlySet<string>;
}

export async function compareFinely(
  request: ChangeRequest,
  changes: readonly FileChange[],
): Promise<Comparison> {
  const { base, checkout, sources } = request;
  const edited = changes.flatMap((change) => {
    const language = languageOf(change.path);
    const isCompared = language && (change.status === 'edited' || language.isCompiled);
    return isCompared ? [{ ...change, language, oldId: base.files.get(change.path) }] : [];
  });
  const unknown = edited.filter(
    ({ language, path, oldId }) => oldId && !sources.knowsAnatomy(language, path, oldId),
  );
  const contents = await base.read(unknown.map(({ path }) => path));
  const edits = edited.map(({ path, language, oldId, code }): [string, Edits] => {
    const newId = checkout.files.get(path);
    if (code?.problem || hasOtherMode(oldId, newId)) return [path, WHOLE_FILE];
    const before = oldId ? sources.anatomy(language, path, oldId, contents.get(path)) : EMPTY_ANATOMY;
    return [path, compareAnatomies(before, newId ? sources.anatomy(language, path) : EMPTY_ANATOMY)];
  });
  return {
    changes,
    edits: await settleDoubts(new Map(edits), changes, request),
    folders: foldersChanged(changes, checkout),
  };
}

/** The test functions that were added or removed, or whose decorators or parameters differ. */
export function testsEdited({ edits }: Comparison, file: string): ReadonlySet<string> {
  return new Set(edits.get(file)?.steps.flatMap(({ step }) => step.test ?? []));
}

/** A file whose load may now fail counts as changed throughout. */
async function settleDoubts(
  edits: Map<string, Edits>,
  changes: readonly FileChange[],
  { suites, sources, checkout }: ChangeRequest,
): Promise<Map<string, Edits>> {
  const tree = once(() =>
    FileTree.of(
      checkout,
      changes.map(({ path }) => path),
    ),
  );
  for (const suite of suites) {
    const language = LANGUAGES[suite.language];
    const doubted = [...edits].filter(([path, { doubts }]) => language.owns(path) && doubts.length > 0);
    if (doubted.length === 0) continue;
    if (language.checkLoads) {
      const doubts = doubted.flatMap(([path, edit]) => edit.doubts.map((doubt) => ({ path, ...doubt })));
      for (const { path } of await sources.loadProofs.unproven(language.checkLoads, suite, doubts))
        edits.set(path, WHOLE_FILE);
      continue;
    }
    const reader: Modules = {
      resolvers: resolversOf(suite, tree(), sources),
      anatomyOf: (path) => (language.owns(path) ? sources.anatomy(language, path) : undefined),
    };
    for (const [path, edit] of doubted) {
      const companions = language.loadedWith?.(path, tree());
      if (companions) {
        if (!areImportedBy(companions, edit.doubts, edits, reader)) edits.set(path, WHOLE_FILE);
        continue;
      }
      const modules = proveImports(path, edit.doubts, reader);
      edits.set(path, modules ? { ...edit, modules } : WHOLE_FILE);
    }
  }
  return edits;
}

/** An import changes nothing that runs if a file which is loaded anyway has it, and had it before. */
function areImportedBy(
  companions: readonly string[],
  doubts: Edits['doubts'],
  edits: ReadonlyMap<string, Edits>,
  { anatomyOf }: Modules,
): boolean {
  const keeps = (path: string, lookup: string): boolean => {
    const edit = edits.get(path);
    if (edit?.load || edit?.doubts.some((doubt) => doubt.lookup === lookup)) return false;
    return anatomyOf(path)?.steps.some(({ lookups }) => lookups?.includes(lookup)) === true;
  };
  return doubts.every(({ lookup }) => companions.some((path) => keeps(path, lookup)));
}

/** The folders in which every file was added or deleted. */
function foldersChanged(changes: readonly FileChange[], { files }: Checkout): Set<string> {
  const moved = new Set(changes.flatMap(({ path, status }) => (status === 'edited' ? [] : path)));
  const folders = new Set([...moved].flatMap(ancestorsOf));
  if (folders.size === 0) return folders;
  const seen = new Set<string>();
  for (const path of files.keys()) {
    const folder = parentOf(path);
    if (moved.has(path) || seen.has(folder)) continue;
    seen.add(folder);
    for (const above of ancestorsOf(path)) folders.delete(above);
  }
  return folders;
}
