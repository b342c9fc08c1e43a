// Matches tests to changed files by what they are called. That is a guess: it finds tests, and clears none for certain.
import { addTo } from '../../model/collections.ts';
import { baseName, extensionOf, parentOf } from '../../model/paths.ts';
import { isNamedAsTest } from '../../model/test-side.ts';

const NAMED_BY_FOLDER = /^(?:index|__init__|mod|main|lib)\./;

/** For each changed file, the tests that are named after it. A test is named after itself, listed or not. */
export function testsNamedAfter(changed: readonly string[], tests: readonly string[]): Map<string, string[]> {
  const phrases = new Map<string, string>();
  const byWord = new Map<string, string[]>();
  const byGoPackage = new Map<string, string[]>();
  for (const test of tests) {
    const words = wordsOf(test);
    phrases.set(test, phraseOf(words));
    for (const word of new Set(words)) addTo(byWord, word, test);
    if (test.endsWith('_test.go')) addTo(byGoPackage, parentOf(test), test);
  }
  const matchesOf = (path: string): string[] => {
    if (phrases.has(path) || isNamedAsTest(path)) return [path];
    if (extensionOf(path) === '.go') return byGoPackage.get(parentOf(path)) ?? [];
    const words = wordsOf(path);
    const [rarest = []] = words
      .map((word) => byWord.get(word) ?? [])
      .sort((one, other) => one.length - other.length);
    return rarest.filter((test) => phrases.get(test)?.includes(phraseOf(words)));
  };
  return new Map(changed.map((path) => [path, matchesOf(path)]));
}

function phraseOf(words: readonly string[]): string {
  return ` ${words.join(' ')} `;
}

function wordsOf(path: string): string[] {
  const name =
    NAMED_BY_FOLDER.test(baseName(path)) && parentOf(path)
      ? baseName(parentOf(path))
      : baseName(path).replace(/\.\w+$/, '');
  return (
    name
      .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}
