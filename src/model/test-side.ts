const TEST_FOLDER =
  /(?:^|\/)(?:[\w.]+[-_])?(?:tests?|specs?|e2e|fixtures?|testdata|test[-_]?(?:data|utils?|helpers?|support)|__(?:tests|mocks|fixtures|snapshots)__)\//i;
const TEST_FILE =
  /[._-](?:test|spec)(?:-d)?\.\w+$|(?:^|\/)(?:test_[^/]*|conftest)\.py$|[a-z\d]Tests?\.(?:java|kt)$/;

export function isNamedAsTest(path: string): boolean {
  return TEST_FILE.test(path) && !path.endsWith('conftest.py');
}

/** By its place or its name, the file belongs to the tests and not to the code that they test. */
export function isTestSide(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_FILE.test(path);
}

const DOCUMENT =
  /\.(?:md|markdown|rst|adoc)$|(?:^|\/)(?:README|CHANGELOG|LICEN[SC]E(?:-\w+)?|COPYING|NOTICE|AUTHORS)(?:\.txt)?$/i;

/** Among the tests, such a file is more likely a sample. */
export function isDocument(path: string): boolean {
  return DOCUMENT.test(path) && !isTestSide(path);
}
