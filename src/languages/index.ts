import type { LanguageName } from '../model/suite.ts';
import { js } from './js/index.ts';
import type { Language } from './language.ts';
import { python } from './python/index.ts';

export const LANGUAGES: Readonly<Record<LanguageName, Language>> = { python, js };

const ALL = Object.values(LANGUAGES);

export function languageOf(path: string): Language | undefined {
  return ALL.find((language) => language.owns(path));
}

export function languageOfManifest(path: string): Language | undefined {
  return ALL.find((language) => language.manifests.owns(path));
}

export const PROJECT_FILES: readonly string[] = ALL.flatMap((language) => language.projectFiles);
