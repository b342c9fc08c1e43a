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
