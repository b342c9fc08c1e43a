import type { Checkout } from '../../checkout/checkout.ts';
import { isRecord } from '../../model/collections.ts';
import { childOf, parentOf, resolveFrom, upFrom } from '../../model/paths.ts';
import { parseJsonc } from '../../system/jsonc.ts';

export interface Tsconfig {
  /** The file and those of the repository that it extends. */
  files: string[];
  /** A key of a section such as `compilerOptions`, from the nearest file that sets it. */
  get(section: string, key: string): unknown;
}

export function readTsconfig(checkout: Checkout, path: string): Tsconfig {
  const chain = new Map<string, Record<string, unknown>>();
  const visit = (file: string): void => {
    if (chain.has(file)) return;
    const parsed = parseJsonc(checkout.read(file));
    const config = isRecord(parsed) ? parsed : {};
    chain.set(file, config);
    for (const base of [config.extends].flat().reverse()) {
      const target = typeof base === 'string' && base.startsWith('.') && resolveFrom(parentOf(file), base);
      if (target) visit(target.endsWith('.json') ? target : `${target}.json`);
    }
  };
  visit(path);
  return {
    files: [...chain.keys()],
    get: (section, key) =>
      [...chain.values()]
        .map((config) => (isRecord(config[section]) ? config[section][key] : undefined))
        .find((value) => value !== undefined),
  };
}

export function nearestTsconfig(checkout: Checkout, dir: string): Tsconfig {
  const candidates = upFrom(dir).map((folder) => childOf(folder, 'tsconfig.json'));
  const path = candidates.find((candidate) => checkout.files.has(candidate));
  return readTsconfig(checkout, path ?? childOf(dir, 'tsconfig.json'));
}
