import {
  ALL_EXPORTS,
  type Anatomy,
  isClass,
  isLocalMention,
  type Routine,
  type Step,
} from '../../languages/anatomy.ts';
import { addTo, getOrCreate } from '../../model/collections.ts';
import { baseName } from '../../model/paths.ts';

export type Site = { file: string; routine: Routine; step?: undefined } | { file: string; step: Step };

/** The files that an import may lead to; undefined where it could be any. */
export type Resolve = (from: string, specifier: string) => readonly string[] | undefined;

/** Where each name is mentioned, among the files that tests have loaded. */
export class MentionIndex {
  readonly #anatomies: ReadonlyMap<string, Anatomy>;
  readonly #resolve: Resolve;
  readonly #shared = new Map<string, Site[]>();
  readonly #local = new Map<string, Map<string, Site[]>>();
  readonly #wordsFor = new Map<string, Set<string>>();
  #importers: Map<string | undefined, [from: string, specifier: string][]> | undefined;

  constructor(anatomies: ReadonlyMap<string, Anatomy>, resolve: Resolve) {
    this.#anatomies = anatomies;
    this.#resolve = resolve;
    for (const file of anatomies.keys()) this.#index(file, this.#shared, false);
  }

  sitesOf(file: string, mention: string): readonly Site[] {
    if (!isLocalMention(mention)) return this.#shared.get(mention) ?? [];
    let local = this.#local.get(file);
    if (!local) {
      local = this.#index(file, new Map(), true);
      this.#local.set(file, local);
    }
    return local.get(mention) ?? [];
  }

  /** For a name taken from some module: false where nothing at the site spells a way to this one. */
  mayTakeFrom(site: Site, file: string): boolean {
    const words = getOrCreate(this.#wordsFor, file, () => this.#findWordsFor(file));
    if (this.#anatomies.get(file)?.specifiers) return true;
    const { source, mentions } = site.step ? site.step : { ...site.routine, source: undefined };
    if (source) return words.has(source.specifier.replace(/.*\./, ''));
    const stars = this.#anatomies.get(site.file)?.steps.filter(passesAll) ?? [];
    // The link of an import that may not run does not say where it leads.
    const isLink =
      site.step !== undefined &&
      site.step.binds.length > 0 &&
      site.step.kind !== 'binding' &&
      !site.step.isLoose;
    return (
      isLink ||
      [...mentions, ...stars.flatMap((star) => star.mentions)].some((one) =>
        words.has(one.replace(/^&?[:@]?/, '')),
      )
    );
  }

  /** Its own name, its aliases, and the name of each module that passes on all the names of another. */
  #findWordsFor(file: string): Set<string> {
    const passing = [...this.#anatomies].flatMap(([path, { steps }]) =>
      steps.some(passesAll) ? moduleWord(path) : [],
    );
    // `from . import name` spells no module.
    const words = new Set([moduleWord(file), ...passing, ...(file.endsWith('__init__.py') ? [''] : [])]);
    for (const word of words)
      for (const { step } of this.sitesOf(file, `&:${word}`))
        if (step?.kind === 'link') words.add(step.binds[0] ?? word);
    return words;
  }

  /** The name is taken from one of the repository's modules, and is no module itself. */
  isPlainName(from: string, specifier: string, inner: string): boolean {
    return Boolean(this.#resolve(from, specifier)?.length) && this.#resolve(from, inner)?.length === 0;
  }

  /** The step that makes a class. */
  headerOf(file: string, name: string): Step | undefined {
    return this.#anatomies.get(file)?.steps.findLast((step) => isClass(step) && step.binds[0] === name);
  }

  /** The code that takes all of a module, or its default, by a specifier. */
  takersOf(file: string): Site[] {
    if (!this.#anatomies.get(file)?.specifiers) return [];
    return [...this.importersOf(file), ...this.importersOf(undefined)].flatMap(([from, specifier]) =>
      this.sitesOf(from, `@${specifier}`).filter((site) => site.file === from),
    );
  }

  /** The code that mocks a module, or asks for it in any way but an import statement. */
  askersOf(file: string): Site[] {
    return this.importersOf(file).flatMap(([from, specifier]) =>
      this.sitesOf(from, `@${specifier}`).filter(({ file, step }) => file === from && step?.kind !== 'link'),
    );
  }

  /** @param file undefined for the imports that may lead anywhere */
  importersOf(file: string | undefined): readonly [from: string, specifier: string][] {
    this.#importers ??= this.#indexImports();
    return this.#importers.get(file) ?? [];
  }

  #index(file: string, sites: Map<string, Site[]>, isLocal: boolean): Map<string, Site[]> {
    const { routines = [], steps = [] } = this.#anatomies.get(file) ?? {};
    const add = (site: Site, mentions: readonly string[]): void => {
      for (const mention of mentions) if (isLocalMention(mention) === isLocal) addTo(sites, mention, site);
    };
    for (const routine of routines) add({ file, routine }, routine.mentions);
    for (const step of steps) add({ file, step }, step.mentions);
    return sites;
  }

  #indexImports(): Map<string | undefined, [string, string][]> {
    const importers = new Map<string | undefined, [string, string][]>();
    for (const [from, { specifiers = [] }] of this.#anatomies) {
      for (const specifier of specifiers)
        for (const file of this.#resolve(from, specifier) ?? [undefined])
          addTo(importers, file, [from, specifier]);
    }
    return importers;
  }
}

export function indexMentions(
  files: Iterable<string>,
  anatomyOf: (path: string) => Anatomy | undefined,
  resolve: Resolve,
): MentionIndex {
  const anatomies = new Map<string, Anatomy>();
  for (const path of files) {
    const anatomy = anatomyOf(path);
    if (anatomy) anatomies.set(path, anatomy);
  }
  return new MentionIndex(anatomies, resolve);
}

/** `shop/cart` for `shop/cart.py` and for `shop/cart/__init__.py`. */
export function modulePathOf(path: string): string {
  return path.replace(/(?:\/__init__)?\.\w+$/, '');
}

function passesAll({ binds }: Step): boolean {
  return binds.includes(ALL_EXPORTS);
}

function moduleWord(path: string): string {
  return baseName(modulePathOf(path));
}
