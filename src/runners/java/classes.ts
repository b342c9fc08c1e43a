// Finds the sources of the classes that a JVM or a report names.
import { java } from '../../languages/java/index.ts';
import { qualify, typeNamedBy } from '../../languages/java/names.ts';
import type { Sources } from '../../languages/sources.ts';
import { addTo } from '../../model/collections.ts';
import { baseName, childOf, isInside } from '../../model/paths.ts';
import type { Suite } from '../../model/suite.ts';
import { type JvmModule, pathOfClass } from './details.ts';

export class Classes {
  /** By `a/b/Cart` for a type, and by `a/b/Cart.java` for a file. */
  readonly #files = new Map<string, string[]>();

  constructor({ build }: Suite, sources: Sources) {
    for (const path of build?.sources ?? []) {
      const { scope = '', types = [typeNamedBy(path)] } = sources.outline(java, path)?.unit ?? {};
      addTo(this.#files, childOf(pathOfClass(scope), baseName(path)), path);
      for (const type of types) addTo(this.#files, pathOfClass(qualify(scope, type)), path);
    }
  }

  /** Several modules, or the versions of a multi-release jar, may each have one. */
  filesOf(name: string, source = ''): string[] {
    const path = pathOfClass(name);
    return (
      this.#files.get(source) ??
      this.#files.get(path) ??
      this.#files.get(path.replace(/(?<=[^/])\$.*/, '')) ??
      []
    );
  }

  testFileOf(name: string, module: JvmModule | undefined): string | undefined {
    const files = this.filesOf(name);
    return (
      files.find((path) => module?.testRoots.some((root) => isInside(path, root))) ??
      (files.length === 1 ? files[0] : undefined)
    );
  }
}
