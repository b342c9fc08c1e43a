import type { FileTree } from '../file-tree.ts';
import { DECLARATION_FILE } from './files.ts';

const IMPORTS = /\bimport\b/;
const AUGMENTS = /\bdeclare\s+(?:global\b|module\s+['"])/;
const MODULE_STATEMENT = /^(?:import[\s{]|export\b)/m;

/** The `.d.ts` files that import a module's types and declare them globally, so that any file may use them. */
export function globalDeclarationsIn(tree: FileTree, dir: string): string[] {
  return tree.under(dir).filter((path) => {
    const text = (DECLARATION_FILE.test(path) && tree.checkout.read(path)) || '';
    return IMPORTS.test(text) && (AUGMENTS.test(text) || !MODULE_STATEMENT.test(text));
  });
}
