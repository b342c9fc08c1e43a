// Matches the strings in code against the paths of changed files.
import { languageOf } from '../languages/index.ts';
import { addTo } from '../model/collections.ts';
import { baseName, extensionOf, parentOf } from '../model/paths.ts';

export class PathIndex {
  /** Each path in lower case, since some file systems ignore case, and as it is. */
  readonly #paths: [folded: string, path: string][];
  readonly #byName = new Map<string, [folded: string, path: string][]>();
  /** The paths with each folder name and extension, and documents by their names without it. */
  readonly #byPiece = new Map<string, string[]>();

  constructor(paths: readonly string[]) {
    this.#paths = paths.map((path) => [`/${path.toLowerCase()}`, path]);
    for (const [folded, path] of this.#paths) {
      addTo(this.#byName, baseName(folded), [folded, path]);
      const extension = extensionOf(folded);
      const stem = languageOf(path) ? '' : baseName(folded.slice(0, folded.length - extension.length));
      const pieces = [...parentOf(folded).split('/'), stem, extension, extension.slice(1)];
      for (const piece of pieces) if (piece) addTo(this.#byPiece, piece, path);
    }
  }

  /** A path that the string spells out: its name, with no folder that says otherwise. */
  named(literal: string): string | undefined {
    const ending = endingOf(literal);
    const candidates = this.#byName.get(baseName(ending));
    return candidates?.find(([folded]) => folded.endsWith(ending) || ending.endsWith(folded))?.[1];
  }

  /** The paths that code could build or find from the string: by its folder, its extension or a pattern. */
  pointedAt(literal: string): readonly string[] {
    const ending = endingOf(literal);
    if (!/[*?{]/.test(ending)) return this.#byPiece.get(baseName(ending)) ?? [];
    const fixed = ending.slice(1).split(/\/?(?:\*+|\?|\{.*?\})+\/?/);
    // Most text with a star in it is a message with a field, and has neither folder nor extension.
    if (!/\p{L}\/|[./]\p{L}|\.\{/u.test(literal)) return [];
    return this.#paths.flatMap(([folded, path]) => (holdsInOrder(folded, fixed) ? path : []));
  }
}

/** The part of a path that holds wherever it is resolved from, with a slash before it. */
function endingOf(literal: string): string {
  return `/${literal.toLowerCase().replace(/^(?:.*\/)?\.\.?\/|^\/+|\/+$/g, '')}`;
}

function holdsInOrder(path: string, parts: readonly string[]): boolean {
  let from = 0;
  for (const part of parts) {
    const at = path.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return true;
}
