import type { Checkout } from '../checkout/checkout.ts';
import { isLink, markOf } from '../checkout/content-id.ts';
import { LANGUAGES, languageOf, languageOfManifest } from '../languages/index.ts';
import type { Sources } from '../languages/sources.ts';
import type { FileChange } from '../model/change.ts';
import { unique } from '../model/collections.ts';
import type { Matcher } from '../model/globs.ts';
import { baseName } from '../model/paths.ts';
import type { Suite } from '../model/suite.ts';
import { decode } from '../system/files.ts';
import { parseJsonc } from '../system/jsonc.ts';
import { compareCode } from './code.ts';
import { isWorkflow, roleOf } from './roles.ts';
import type { Snapshot } from './snapshot.ts';

export interface ChangeRequest {
  base: Snapshot;
  checkout: Checkout;
  sources: Sources;
  suites: readonly Suite[];
  isDeclaredGenerated: Matcher;
}

export function changedPaths(base: Pick<Snapshot, 'files'>, { files }: Pick<Checkout, 'files'>): string[] {
  const paths: string[] = [];
  files.forEach((id, path) => {
    if (base.files.get(path) !== id) paths.push(path);
  });
  for (const path of base.files.keys()) if (!files.has(path)) paths.push(path);
  return paths.sort();
}

/** Why the difference between the two cannot be trusted. */
export function doubtAbout(base: Snapshot, checkout: Checkout, paths: readonly string[]): string | undefined {
  const [submodule] = base.unfetched;
  if (submodule !== undefined) {
    return `the base's commit of ${submodule || 'the repository'} is not in this clone. Run \`git -C ${submodule || '.'} fetch --unshallow\``;
  }
  const link = paths.find((path) => [base, checkout].some(({ files }) => isLink(files.get(path) ?? '')));
  return link && `the symbolic link ${link} changed, and what it led to before is not known`;
}

export async function describeChanges(
  request: ChangeRequest,
  paths: readonly string[],
): Promise<FileChange[]> {
  const { base, checkout, sources, suites } = request;
  const needsOldContent = (path: string): boolean => {
    const language = languageOf(path);
    const isNewToUs = language && !sources.knowsFingerprint(language, path, base.files.get(path) ?? '');
    return Boolean(isNewToUs || languageOfManifest(path) || isWorkflow(path) || isTsconfig(path));
  };
  const [oldContents, problems] = await Promise.all([
    base.read(paths.filter(needsOldContent)),
    compile(request, paths),
  ]);
  const context = {
    checkout,
    sitePackages: unique(suites.flatMap((suite) => suite.sitePackages ?? [])),
    changedPaths: new Set(paths),
  };

  const changes: FileChange[] = [];
  for (const path of paths) {
    const [oldId, newId] = [base.files.get(path), checkout.files.get(path)];
    const oldContent = oldContents.get(path);
    const texts = (): [string | undefined, string | undefined] => [
      oldContent && decode(oldContent),
      newId && checkout.read(path),
    ];
    if (isTsconfig(path) && meanTheSame(...texts())) continue;
    const role = roleOf(path, request, isWorkflow(path) ? texts().map((text) => text ?? '') : []);
    const change: FileChange = { path, status: statusOf(oldId, newId), role };
    const language = languageOf(path);
    if (language) {
      const before = oldId ? sources.fingerprint(language, path, oldId, oldContent) : undefined;
      const after = newId ? sources.fingerprint(language, path, newId) : undefined;
      const problem = problems.get(path);
      change.code = compareCode(language.name, before, after && problem ? { ...after, problem } : after);
      if (hasOtherMode(oldId, newId)) change.code.load = true;
    }
    const owner = languageOfManifest(path);
    if (owner) {
      const [before, after] = texts();
      change.manifest = {
        language: owner.name,
        effects: await owner.manifests.effects({ path, before, after }, context),
      };
    }
    changes.push(change);
  }
  return changes;
}

/** An error in one function breaks the whole file, so an edit counts by name only once the file compiles. */
async function compile(
  { base, checkout, sources, suites }: ChangeRequest,
  paths: readonly string[],
): Promise<Map<string, string>> {
  const edited = paths.filter((path) => base.files.has(path) && checkout.files.has(path));
  const problems = new Map<string, string>();
  for (const language of Object.values(LANGUAGES)) {
    const interpreters = suites
      .filter((suite) => suite.language === language.name)
      .map((suite) => suite.interpreter);
    for (const interpreter of unique(interpreters)) {
      const found = await sources.compile(language, interpreter, edited.filter(language.owns));
      for (const [path, problem] of found) problems.set(path, problem);
    }
  }
  return problems;
}

/** With its mode changed, a script may no longer start. */
export function hasOtherMode(oldId: string | undefined, newId: string | undefined): boolean {
  return oldId !== undefined && newId !== undefined && markOf(oldId) !== markOf(newId);
}

function statusOf(oldId: string | undefined, newId: string | undefined): FileChange['status'] {
  if (!oldId) return 'added';
  return newId ? 'edited' : 'deleted';
}

function isTsconfig(path: string): boolean {
  return /^[tj]sconfig(?:\..+)?\.json$/.test(baseName(path));
}

function meanTheSame(before: string | undefined, after: string | undefined): boolean {
  const value = parseJsonc(before);
  return value !== undefined && JSON.stringify(value) === JSON.stringify(parseJsonc(after));
}
