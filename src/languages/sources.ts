import { isUtf8 } from 'node:buffer';
import { join } from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import { blobIdOf, hasContentId } from '../checkout/content-id.ts';
import { messageOf } from '../model/errors.ts';
import type { Keepers } from '../model/trace.ts';
import { Cache } from '../system/cache.ts';
import { decode, digest, readBytes } from '../system/files.ts';
import { type Anatomy, opaqueAnatomy } from './anatomy.ts';
import type { Language, OutlineOf } from './language.ts';
import { LoadProofs } from './load-proofs.ts';
import type { Fingerprint, Outline } from './outline.ts';

/** Source past this size is a bundle or data. It is not parsed, and so may do anything. */
const LARGEST_SOURCE_BYTES = 8 * 1024 * 1024;

/** The outlines, fingerprints and anatomies of a checkout's files, each worked out once for any content. */
export class Sources {
  readonly loadProofs: LoadProofs;
  readonly #checkout: Checkout;
  readonly #outlines: Cache<Outline>;
  readonly #fingerprints: Cache<Fingerprint>;
  readonly #anatomies: Cache<Anatomy>;
  readonly #keepers: Cache<Keepers>;
  readonly #compiled: Cache<string>;
  readonly #onParse: (count: number) => void;
  #parsed = 0;

  constructor(checkout: Checkout, stateDir: string, onParse: (count: number) => void) {
    this.loadProofs = new LoadProofs(checkout, stateDir);
    this.#checkout = checkout;
    this.#outlines = new Cache(stateDir, 'outlines');
    this.#fingerprints = new Cache(stateDir, 'fingerprints');
    this.#anatomies = new Cache(stateDir, 'anatomies');
    this.#keepers = new Cache(stateDir, 'keepers');
    this.#compiled = new Cache(stateDir, 'compiled');
    this.#onParse = onParse;
  }

  /** Undefined for a file that is not there. */
  outline(language: Language, path: string): Outline | undefined {
    const unreadable = (problem: string): Outline => ({ imports: [], load: {}, definitions: [], problem });
    const id = this.#checkout.files.get(path);
    const parse = (text: string): Outline => language.outline(text, language.dialect(path));
    return this.#analyse(
      this.#outlines,
      keyOf(language, path, id),
      id,
      () => this.#read(path),
      parse,
      unreadable,
    );
  }

  outlinesOf(language: Language): OutlineOf {
    return (path) => this.outline(language, path);
  }

  knowsFingerprint(language: Language, path: string, id: string): boolean {
    return this.#fingerprints.get(keyOf(language, path, id)) !== undefined;
  }

  /** Of the file on disk, or of an earlier version whose content is given. */
  fingerprint(language: Language, path: string, id: string, content?: Buffer): Fingerprint | undefined {
    const unreadable = (problem: string): Fingerprint => ({ load: id, definitions: [], problem });
    const parse = (text: string, isText: boolean): Fingerprint =>
      // Bytes that are not UTF-8 all decode alike, so the text cannot tell two such files apart.
      isText ? language.fingerprint(text, language.dialect(path)) : { load: id, definitions: [] };
    const read = this.#readerOf(path, id, content);
    return this.#analyse(this.#fingerprints, keyOf(language, path, id), id, read, parse, unreadable);
  }

  knowsAnatomy(language: Language, path: string, id: string): boolean {
    return this.#anatomies.get(keyOf(language, path, id)) !== undefined;
  }

  /** Of the file on disk, even one that git ignores, or of an earlier version whose content is given. */
  anatomy(
    language: Language,
    path: string,
    id = this.#checkout.files.get(path),
    content?: Buffer,
  ): Anatomy | undefined {
    const opaque = (): Anatomy => opaqueAnatomy(id ?? '');
    const parse = (text: string, isText: boolean): Anatomy =>
      isText ? language.dissect(text, language.dialect(path)) : opaque();
    const read = this.#readerOf(path, id, content);
    return this.#analyse(this.#anatomies, keyOf(language, path, id), id, read, parse, opaque);
  }

  /** Kept apart from the anatomy, since a run needs this little of every file. */
  keepers(language: Language, path: string): Keepers {
    const id = this.#checkout.files.get(path);
    const key = keyOf(language, path, id);
    let keepers = this.#keepers.get(key);
    if (keepers) return keepers;
    const { routines = [], wraps = [] } = this.anatomy(language, path) ?? {};
    keepers = { functions: {}, wraps };
    for (const { from, keeps } of routines) {
      const { lines, isPerObject, lingers } = keeps ?? {};
      if (keeps) keepers.functions[from] = { lines, isPerObject, lingers };
    }
    if (id && this.knowsAnatomy(language, path, id)) this.#keepers.set(key, keepers);
    return keepers;
  }

  /** What the language's own compiler finds wrong with each file, for those where it finds something. */
  async compile(
    language: Language,
    interpreter: string | undefined,
    paths: string[],
  ): Promise<Map<string, string>> {
    const { files, root } = this.#checkout;
    const key = (path: string): string =>
      `${keyOf(language, path, files.get(path))} ${digest(interpreter ?? '')}`;
    const unknown = language.compile
      ? paths.filter((path) => this.#compiled.get(key(path)) === undefined)
      : [];
    const verdicts = unknown.length > 0 ? await language.compile?.(interpreter, root, unknown) : [];
    const problems = new Map<string, string>();
    unknown.forEach((path, index) => {
      const verdict = verdicts?.[index];
      const content = this.#read(path);
      const isCurrent = content !== undefined && hasContentId(content, files.get(path) ?? '');
      if (verdict !== undefined && isCurrent) this.#compiled.set(key(path), verdict);
      else problems.set(path, 'could not be checked for syntax errors');
    });
    for (const path of paths) {
      const verdict = this.#compiled.get(key(path));
      if (verdict) problems.set(path, verdict);
    }
    return problems;
  }

  save(): void {
    for (const cache of [this.#outlines, this.#fingerprints, this.#anatomies, this.#keepers, this.#compiled])
      cache.save();
    this.loadProofs.save();
  }

  #readerOf(path: string, id: string | undefined, content: Buffer | undefined): () => Buffer | undefined {
    return () => content ?? (this.#checkout.files.get(path) === id ? this.#read(path) : undefined);
  }

  #read(path: string): Buffer | undefined {
    return readBytes(join(this.#checkout.root, path));
  }

  #analyse<Result>(
    cache: Cache<Result>,
    key: string,
    id: string | undefined,
    read: () => Buffer | undefined,
    parse: (text: string, isText: boolean) => Result,
    unreadable: (problem: string) => Result,
  ): Result | undefined {
    const cached = id && cache.get(key);
    if (cached) return cached;
    try {
      const content = read();
      if (!content) return undefined;
      if (content.length > LARGEST_SOURCE_BYTES) return unreadable('is too large to parse');
      this.#onParse(++this.#parsed);
      const result = parse(decode(content), isUtf8(content));
      // A file saved since it was listed must not be remembered under its old content's id.
      if (id && hasContentId(content, id)) cache.set(key, result);
      return result;
    } catch (error) {
      return unreadable(`cannot be read (${messageOf(error)})`);
    }
  }
}

function keyOf(language: Language, path: string, id: string | undefined): string {
  return `${blobIdOf(id ?? '')}${language.dialect(path)}`;
}
