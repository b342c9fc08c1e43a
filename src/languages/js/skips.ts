/** A statement that declares a test as skipped, under no condition of its own. */
const DECLARED = /^[ \t]*(?:(?:it|test|describe|suite)(?:\.\w+)*\.(?:skip|todo)|x(?:it|test|describe))\b/gm;
/** Any other way to skip, which may depend on the machine. */
const COMPUTED = /\.(?:skip|skipIf|runIf)\b|\bskip\s*[:(]|\bx(?:it|test|describe)\b/;

export function skipsForGood(text: string): boolean {
  const rest = text.replace(DECLARED, '');
  return rest !== text && !COMPUTED.test(rest);
}
