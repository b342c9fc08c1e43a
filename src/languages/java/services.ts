import { baseName } from '../../model/paths.ts';
import type { FileTree } from '../file-tree.ts';

/** A file in META-INF/services. Nested types go by their outermost. */
export interface Service {
  path: string;
  name: string;
  providers: string[];
}

export function servicesIn(tree: FileTree): Service[] {
  const outermost = (name: string): string => name.replace(/\$.*/, '');
  return tree
    .named('services')
    .filter((folder) => folder.endsWith('META-INF/services'))
    .flatMap((folder) => tree.childrenOf(folder))
    .map((path) => ({
      path,
      name: outermost(baseName(path)),
      providers: (tree.checkout.read(path) ?? '')
        .replace(/#.*/g, '')
        .split(/\s+/)
        .filter(Boolean)
        .map(outermost),
    }));
}
