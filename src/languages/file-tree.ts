import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import { addTo, getOrCreate } from '../model/collections.ts';
import { baseName, childOf, parentOf } from '../model/paths.ts';

const WHOLE_TREES = new WeakMap<Checkout, FileTree>();

/** The paths that imports resolve against. Deleted files are among them, since an absent file is an input too. */
export class FileTree {
  readonly checkout: Checkout;
  readonly paths: ReadonlySet<string>;
  readonly deleted: readonly string[];
  #index: { byName: Map<string, string[]>; children: Map<string, string[]> } | undefined;
  readonly #onDisk = new Map<string, string[]>();
  readonly #memos = new Map<unknown, unknown>();

  constructor(checkout: Checkout, deleted: Iterable<string> = []) {
    this.checkout = checkout;
    this.deleted = [...deleted].filter((path) => !checkout.files.has(path));
    this.paths = new Set([...checkout.files.keys(), ...this.deleted]);
  }

  /** Where nothing was deleted, all who ask get the same tree, and share what it has worked out. */
  static of(checkout: Checkout, changed: readonly string[] = []): FileTree {
    if (changed.some((path) => !checkout.files.has(path))) return new FileTree(checkout, changed);
    const tree = WHOLE_TREES.get(checkout) ?? new FileTree(checkout);
    WHOLE_TREES.set(checkout, tree);
    return tree;
  }

  has(path: string): boolean {
    return this.paths.has(path);
  }

  hasFolder(path: string): boolean {
    return this.#indexed().children.has(path);
  }

  /** As a file or as a folder. */
  readonly holds = (path: string): boolean => this.has(path) || this.hasFolder(path);

  /** The path with its symbolic links followed. */
  realPath(path: string): string {
    const { links } = this.checkout;
    for (let link = links.size > 0 ? path : ''; link !== ''; link = parentOf(link)) {
      const target = links.get(link);
      if (target !== undefined) return childOf(target, path.slice(link.length + 1));
    }
    return path;
  }

  /** The files and folders of this name, anywhere. */
  named(name: string): readonly string[] {
    return this.#indexed().byName.get(name) ?? [];
  }

  /** The files and folders directly in a folder. */
  childrenOf(folder: string): readonly string[] {
    return this.#indexed().children.get(folder) ?? [];
  }

  /** Every file in a folder and below it. */
  under(folder: string, enters?: (folder: string) => boolean): string[] {
    const { children } = this.#indexed();
    const files: string[] = [];
    const pending = [folder];
    for (const current of pending) {
      if (enters && !enters(current)) continue;
      for (const child of children.get(current) ?? []) (children.has(child) ? pending : files).push(child);
    }
    return files;
  }

  /** The paths in a folder that git ignores: built and generated files. */
  ignoredIn(folder: string): string[] {
    return getOrCreate(this.#onDisk, folder, () => {
      try {
        return readdirSync(join(this.checkout.root, folder))
          .map((name) => childOf(folder, name))
          .filter((path) => !this.has(path) && !this.hasFolder(path));
      } catch {
        return [];
      }
    });
  }

  /** Works something out once for this tree, however many resolvers ask. */
  once<Value>(create: (tree: FileTree) => Value): Value {
    return getOrCreate(this.#memos, create, () => create(this)) as Value;
  }

  #indexed(): { byName: Map<string, string[]>; children: Map<string, string[]> } {
    if (this.#index) return this.#index;
    const byName = new Map<string, string[]>();
    const children = new Map<string, string[]>([['', []]]);
    for (const file of this.paths) {
      for (let path = file, isNew = true; isNew; path = parentOf(path)) {
        isNew = !children.has(parentOf(path));
        addTo(byName, baseName(path), path);
        addTo(children, parentOf(path), path);
      }
    }
    this.#index = { byName, children };
    return this.#index;
  }
}
