import { unique } from '../model/collections.ts';
import type { LanguageName, Suite } from '../model/suite.ts';
import type { FileTree } from './file-tree.ts';
import { go } from './go/index.ts';
import { java } from './java/index.ts';
import { js } from './js/index.ts';
import type { Language, Resolver } from './language.ts';
import { other } from './other/index.ts';
import { python } from './python/index.ts';
import type { Sources } from './sources.ts';

export const LANGUAGES: Readonly<Record<LanguageName, Language>> = { python, js, go, java, other };

const ALL = Object.values(LANGUAGES);

export function languageOf(path: string): Language | undefined {
  return ALL.find((language) => language.owns(path));
}

export function languageOfManifest(path: string): Language | undefined {
  return ALL.find((language) => language.manifests.owns(path));
}

export const PROJECT_FILES: readonly string[] = ALL.flatMap((language) => language.projectFiles);

/** One for each way in which the suite's groups resolve imports. */
export function resolversOf(suite: Suite, tree: FileTree, sources: Sources): Resolver[] {
  const language = LANGUAGES[suite.language];
  return unique(suite.groups.map(({ imports }) => JSON.stringify(imports))).map((settings) =>
    language.createResolver(tree, JSON.parse(settings), suite, sources.outlinesOf(language)),
  );
}
