/** A statement that declares a test as skipped, under no condition of its own. */
const DECLARED = /^\s*(?:(?:it|test|describe|suite)(?:\.\w+)*\.(?:skip|todo)|x(?:it|test|describe))\b/gm;
const COMPUTED = /\.(?:skip|skipIf|runIf)\b|\bskip\s*[:(]/;

export function skipsForGood(text: string): boolean {
  const rest = text.replace(DECLARED, '');
  return rest !== text && !COMPUTED.test(rest);
}
