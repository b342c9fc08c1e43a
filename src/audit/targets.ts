// Which files an audit breaks. Their paths alone decide that, never what the selector knows of them.
import { languageOf, languageOfManifest } from '../languages/index.ts';
import type { LanguageName, Suite } from '../model/suite.ts';
import { testsOf } from '../model/suite.ts';
import { isTestSide } from '../model/test-side.ts';

/** Few tests use these, so a fault there mostly breaks nothing. */
const SIDELINE =
  /(?:^|\/)(?:\.[^/]+|docs?|documentation|examples?|samples?|demos?|playground|bench(?:marks?)?|scripts|(?:dev)?tools)\/|\.(?:mdx?|rst|png|jpe?g|gif|svg)$/i;
const SETTINGS =
  /(?:^|\/)(?:\.[^/]*|[^/]*\.(?:config|workspace)\.\w+|[tj]sconfig[^/]*\.json|setup\.py|noxfile\.py)$/;

export interface Targets {
  /** Code under test, in the language of some suite. */
  isSource(path: string): boolean;
  /** Any other file that the tests may read. */
  isData(path: string): boolean;
  isSideline(path: string): boolean;
}

export function findTargets(suites: readonly Suite[]): Targets {
  const languages = new Set<LanguageName | undefined>(suites.map(({ language }) => language));
  const settings = new Set(
    suites.flatMap(({ configFiles, groups }) => [
      ...configFiles,
      ...groups.flatMap(({ setupFiles }) => setupFiles),
    ]),
  );
  // With doctests, sources are listed as tests too.
  const tests = new Set(
    suites.filter(({ groups }) => !groups.some(({ imports }) => imports.doctests)).flatMap(testsOf),
  );
  const isSetting = (path: string): boolean => SETTINGS.test(path) || languageOfManifest(path) !== undefined;
  const isSupport = (path: string): boolean =>
    isTestSide(path) || tests.has(path) || (settings.has(path) && !path.endsWith('__init__.py'));
  return {
    isSource: (path) => languages.has(languageOf(path)?.name) && !isSetting(path) && !isSupport(path),
    isData: (path) => !languageOf(path) && !isSetting(path) && !settings.has(path),
    isSideline: (path) => SIDELINE.test(path),
  };
}
