// Node cannot list test files without running them, so its rules are followed here.
import picomatch from 'picomatch';
import type { Checkout } from '../../checkout/checkout.ts';
import { baseName, isInside, pathWithin, relativeTo, resolveFrom } from '../../model/paths.ts';

interface Rules {
  takesGlobs: boolean;
  withTypes: boolean;
}

export function findTests(
  { files }: Checkout,
  dir: string,
  targets: readonly string[],
  rules: Rules,
): { tests: string[]; unmatched?: string } {
  const paths = [...files.keys()].filter((path) => !/(?:^|\/)node_modules\//.test(path));
  if (targets.length === 0) return { tests: searchFolder(paths, dir, rules).sort() };
  const tests = new Set<string>();
  let unmatched: string | undefined;
  for (const target of targets) {
    const path = resolveFrom(dir, target);
    let found: string[] = [];
    if (path !== undefined && files.has(path)) {
      found = [path];
    } else if (rules.takesGlobs) {
      const matches = picomatch(target);
      found = paths.filter((file) => matches(dir ? relativeTo(dir, file) : file));
    } else if (path !== undefined) {
      found = searchFolder(paths, path, rules);
    }
    if (found.length === 0) unmatched ??= target;
    for (const file of found) tests.add(file);
  }
  return { tests: [...tests].sort(), unmatched };
}

function searchFolder(paths: readonly string[], folder: string, { takesGlobs, withTypes }: Rules): string[] {
  const ending = withTypes ? '[cm]?[jt]s' : '[cm]?js';
  const isTest = new RegExp(`(?:(?:^|/)test(?:/.+|-[^/]+)?|[^/][._-]test)\\.${ending}$`);
  // Node 20 walks folders: it enters hidden ones, and looks at the name of the one it starts in.
  const lead = !takesGlobs && baseName(folder) === 'test' ? 'test/' : '';
  return paths.filter((path) => {
    const inside = isInside(path, folder) && pathWithin(folder, path);
    return inside && isTest.test(lead + inside) && !(takesGlobs && /(?:^|\/)\./.test(inside));
  });
}
