import { join } from 'node:path';
import type { Checkout } from '../checkout/checkout.ts';
import { hasContentId } from '../checkout/content-id.ts';
import { unique } from '../model/collections.ts';
import type { Suite } from '../model/suite.ts';
import { Cache } from '../system/cache.ts';
import { digest, readBytes } from '../system/files.ts';
import type { Doubt, LoadCheck } from './language.ts';

interface Answer {
  isProven: boolean;
  /** What was read to find that out. */
  files: string[];
  stamp: string;
}

/** Whether new lookups at load succeed. Each answer is kept while the files behind it stay the same. */
export class LoadProofs {
  readonly #checkout: Checkout;
  readonly #answers: Cache<Answer>;

  constructor(checkout: Checkout, stateDir: string) {
    this.#checkout = checkout;
    this.#answers = new Cache(stateDir, 'load-proofs');
  }

  async unproven(
    check: LoadCheck,
    { interpreter, dir, groups }: Suite,
    doubts: readonly Doubt[],
  ): Promise<Doubt[]> {
    const { root, files } = this.#checkout;
    const setting = {
      interpreter,
      root,
      roots: unique([dir, ...groups.flatMap(({ imports }) => imports.roots)]),
    };
    const keyOf = (doubt: Doubt): string => digest(JSON.stringify([setting, doubt, files.get(doubt.path)]));
    const verdicts = new Map<Doubt, boolean>();
    for (const doubt of doubts) {
      const known = this.#answers.get(keyOf(doubt));
      if (known && known.stamp === this.#stampOf(known.files)) verdicts.set(doubt, known.isProven);
    }
    const open = doubts.filter((doubt) => !verdicts.has(doubt));
    const fresh = open.length > 0 ? await check(setting, open) : undefined;
    // Nothing would show a change to a file that git ignores, or to one that was saved just now.
    const isKept = fresh?.files.every((path) => this.#isAsListed(path));
    const stamp = this.#stampOf(fresh?.files ?? []);
    for (const [at, doubt] of open.entries()) {
      const isProven = fresh?.proven[at] === true;
      verdicts.set(doubt, isProven);
      if (fresh && isKept) this.#answers.set(keyOf(doubt), { isProven, files: fresh.files, stamp });
    }
    return doubts.filter((doubt) => !verdicts.get(doubt));
  }

  save(): void {
    this.#answers.save();
  }

  #stampOf(paths: readonly string[]): string {
    return digest(JSON.stringify(paths.map((path) => this.#checkout.files.get(path))));
  }

  #isAsListed(path: string): boolean {
    const [id, content] = [this.#checkout.files.get(path), readBytes(join(this.#checkout.root, path))];
    return id !== undefined && content !== undefined && hasContentId(content, id);
  }
}
