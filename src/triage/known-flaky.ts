// Which tests the patterns of `known_flaky` mean.
import picomatch from 'picomatch';
import { globMatcher } from '../model/globs.ts';
import { fileInId, nameInId, type TestName } from '../model/result.ts';
import { functionOf } from '../model/selection.ts';
import { importPathsOf, type Suite, testsOf } from '../model/suite.ts';

interface Spelling {
  place: string;
  name: string;
  /** A Go package does not stand for those below it, as a folder does. */
  isPackage?: true;
}

const JVM_CLASS = /(?:^|\/)src\/\w+\/(?:java|kotlin|groovy|scala)\/(.+)\.\w+$/;

/** A pattern is a glob of files, or `file::name` with `*` in either half. The file may be spelled as JUnit does. */
export function listedAmong(
  patterns: readonly string[],
  suites: readonly Suite[],
): (test: TestName) => boolean {
  if (patterns.length === 0) return () => false;
  const included = patterns.filter((pattern) => !pattern.startsWith('!')).map(matcherOf);
  const excluded = patterns
    .filter((pattern) => pattern.startsWith('!'))
    .map((text) => matcherOf(text.slice(1)));
  const packages = new Map(
    suites.flatMap((suite) => testsOf(suite).map((file) => [file, importPathsOf(file, suite)] as const)),
  );
  return ({ id, file = fileInId(id) }) => {
    const name = nameInId(id, file);
    const spellings = [
      { place: file, name },
      ...dottedSpellingsOf(file, name),
      ...(packages.get(file) ?? []).map((place): Spelling => ({ place, name, isPackage: true })),
    ];
    return included.some((fits) => spellings.some(fits)) && !excluded.some((fits) => spellings.some(fits));
  };
}

function dottedSpellingsOf(file: string, name: string): Spelling[] {
  const jvmClass = JVM_CLASS.exec(file)?.[1];
  const place = (jvmClass ?? file.replace(/\.py$/, '')).replaceAll('/', '.');
  if (jvmClass) {
    const parts = name.split('.');
    return [
      { place, name },
      { place: [place, ...parts.slice(0, -1)].join('$'), name: parts.at(-1) ?? name },
    ];
  }
  const [owner, ...member] = name.split('::');
  return [
    { place, name },
    { place: `${place}.${owner}`, name: member.join('::') },
  ];
}

function matcherOf(pattern: string): (spelling: Spelling) => boolean {
  const [where = '', ...names] = pattern.split('::');
  const fitsPlace = globMatcher([where]);
  const fitsPackage = picomatch(where ? [where] : []);
  const wanted = names.join('::');
  return ({ place, name, isPackage }) =>
    (isPackage ? fitsPackage(place) : fitsPlace(place)) &&
    (!wanted || fitsStars(wanted, name) || wanted === functionOf(name) || name.startsWith(`${wanted}::`));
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
