const GENERATED_FILE =
  /(?:^|\/)(?:junit[^/]*\.xml|coverage\.xml|\.coverage(?:\.[^/]+)?|[^/]+\.log|\.mcp\.json|\.DS_Store)$/;
const GENERATED_FOLDER =
  /(?:^|\/)(?:htmlcov|\.pytest_cache|__pycache__|\.vscode|\.cursor|\.idea|\.codex|\.gemini)\//;

/** What test runs and editors leave behind. Such a file matters only to a test that can read it. */
export function isGenerated(path: string): boolean {
  return GENERATED_FILE.test(path) || GENERATED_FOLDER.test(path);
}
