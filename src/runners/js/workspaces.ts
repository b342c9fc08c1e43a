import type { Checkout } from '../../checkout/checkout.ts';
import { isRecord } from '../../model/collections.ts';
import { ancestorsOf, childOf, isInside, relativeTo, upFrom } from '../../model/paths.ts';
import { readPackage } from './packages.ts';

/** Packages that are an input to tests, a sample, or someone else's code. */
const MATERIAL =
  /(?:^|\/)(?:(?:_*fixtures?_*|__\w+fixtures?__|test[-_]?data|_?vendor(?:ed)?|third[-_]?party|site-packages|examples?|samples?|demos?|templates?|tutorials?|[^/]*\{\{[^/]*)(?:\/|$)|(?:tests?|__tests__)\/[^/]+\/)/;

/** Whether the tests of the package in `dir` are the repository's own. */
export async function isOwnPackage(checkout: Checkout, dir: string): Promise<boolean> {
  if (upFrom(dir).some((folder) => checkout.links.has(folder))) return false;
  if (!MATERIAL.test(dir) && !checkout.nested.some((folder) => isInside(dir, folder))) return true;
  const { default: picomatch } = await import('picomatch');
  for (const folder of ancestorsOf(dir)) {
    const globs = (await memberGlobs(checkout, folder)).map((glob) => glob.replace(/\/$/, ''));
    const matches = (glob: string): boolean => glob !== '' && picomatch(glob)(relativeTo(folder, dir));
    const isExcluded = globs.some((glob) => glob.startsWith('!') && matches(glob.slice(1)));
    if (!isExcluded && globs.some((glob) => !glob.startsWith('!') && matches(glob))) return true;
  }
  return false;
}

async function memberGlobs(checkout: Checkout, dir: string): Promise<string[]> {
  let members = readPackage(checkout, dir).manifest.workspaces;
  const pnpmWorkspace = checkout.read(childOf(dir, 'pnpm-workspace.yaml'));
  if (pnpmWorkspace) {
    const { load } = await import('js-yaml');
    try {
      members = load(pnpmWorkspace);
    } catch {
      return ['**'];
    }
  }
  const globs = isRecord(members) ? members.packages : members;
  return Array.isArray(globs) ? globs.filter((glob) => typeof glob === 'string') : [];
}
