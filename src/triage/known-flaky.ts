// Which tests the patterns of `known_flaky` mean.
import { globMatcher } from '../model/globs.ts';
import { fileInId, nameInId, type TestName } from '../model/result.ts';
import { functionOf } from '../model/selection.ts';
import { importPathsOf, type Suite, testsOf } from '../model/suite.ts';

type Spelling = [place: string, name: string];

const JVM_CLASS = /(?:^|\/)src\/\w+\/(?:java|kotlin|groovy|scala)\/(.+)\.\w+$/;

/** A pattern is a glob of files, or `file::name` with `*` in either half. The file may be spelled as JUnit does. */
export function listedAmong(
  patterns: readonly string[],
  suites: readonly Suite[],
): (test: TestName) => boolean {
  const included = patterns.filter((pattern) => !pattern.startsWith('!')).map(matcherOf);
  const excluded = patterns
    .filter((pattern) => pattern.startsWith('!'))
    .map((text) => matcherOf(text.slice(1)));
  const packages = new Map(
    suites.flatMap((suite) => testsOf(suite).map((file) => [file, importPathsOf(file, suite)] as const)),
  );
  return ({ id, file = fileInId(id) }) => {
    const spellings = spellingsOf(file, nameInId(id, file), packages.get(file) ?? []);
    return included.some((fits) => spellings.some(fits)) && !excluded.some((fits) => spellings.some(fits));
  };
}

function spellingsOf(file: string, name: string, goPackages: readonly string[]): Spelling[] {
  const module = (JVM_CLASS.exec(file)?.[1] ?? file.replace(/\.py$/, '')).replaceAll('/', '.');
  const [pythonClass, ...member] = name.split('::');
  const nested = name.lastIndexOf('.');
  return [
    [file, name],
    [module, name],
    [`${module}.${pythonClass}`, member.join('::')],
    [`${module}$${name.slice(0, Math.max(nested, 0)).replaceAll('.', '$')}`, name.slice(nested + 1)],
    ...goPackages.map((path): Spelling => [path, name]),
  ];
}

function matcherOf(pattern: string): (spelling: Spelling) => boolean {
  const [place = '', ...names] = pattern.split('::');
  // A Go package does not stand for those below it, as a folder would.
  const fitsPlace =
    names.length > 0 && !/[*?]/.test(place)
      ? (where: string) => where === place.replace(/^\.\//, '')
      : globMatcher([place]);
  const wanted = names.join('::');
  return ([where, what]) =>
    fitsPlace(where) &&
    (!wanted || fitsStars(wanted, what) || wanted === functionOf(what) || what.startsWith(`${wanted}::`));
}

/** Names hold brackets and slashes as plain text, so `*` is their only wildcard. */
function fitsStars(pattern: string, text: string): boolean {
  const [first = '', ...pieces] = pattern.split('*');
  const last = pieces.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const piece of pieces) {
    const found = at < 0 ? -1 : text.indexOf(piece, at);
    at = found < 0 ? -1 : found + piece.length;
  }
  return at >= 0 && text.slice(at).endsWith(last);
}
