// By default jest-junit names no files, and nor does node:test before Node 22. The titles in the source can.
import { getOrCreate } from '../model/collections.ts';

const SCRIPT = /\.[cm]?[jt]sx?$/;
const TEST_PATH = /(?:^|[/._-])(?:tests?|specs?)[/._-]/;
const DECLARED_TITLE =
  /\b(?:describe|suite|it|test)(?:\.\w+){0,3}\(\s*(['"`])((?:\\.|(?!\1)[^\\\n]){1,500})\1/g;

export function isScript(path: string): boolean {
  return SCRIPT.test(path);
}

export function isTestScript(path: string): boolean {
  return isScript(path) && TEST_PATH.test(path);
}

/** The one test file that declares `outermost`; where several do, the `inner` titles may tell them apart. */
export type TitleFinder = (outermost: string, inner: Iterable<string>) => string | undefined;

export function createTitleFinder(
  files: ReadonlyMap<string, unknown>,
  read: (path: string) => string | undefined,
): TitleFinder {
  let filesByTitle: Map<string, Set<string>> | undefined;
  return (outermost, inner) => {
    filesByTitle ??= indexTitles([...files.keys()].filter(isTestScript), read);
    let candidates = filesByTitle.get(outermost) ?? new Set<string>();
    for (const title of inner) {
      if (candidates.size <= 1) break;
      // A computed title is declared nowhere, and rules out no file.
      const shared = intersection(candidates, filesByTitle.get(title) ?? new Set());
      if (shared.size > 0) candidates = shared;
    }
    return candidates.size === 1 ? [...candidates][0] : undefined;
  };
}

function indexTitles(files: string[], read: (path: string) => string | undefined): Map<string, Set<string>> {
  const index = new Map<string, Set<string>>();
  for (const file of files) {
    for (const [, , literal = ''] of (read(file) ?? '').matchAll(DECLARED_TITLE)) {
      getOrCreate(index, literal.replace(/\\(.)/g, '$1'), () => new Set()).add(file);
    }
  }
  return index;
}

function intersection(one: Set<string>, other: Set<string>): Set<string> {
  const [smaller, larger] = one.size <= other.size ? [one, other] : [other, one];
  return new Set([...smaller].filter((file) => larger.has(file)));
}
