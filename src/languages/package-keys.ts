// Compares two versions of a manifest key by key.
import { addTo, isRecord, unique } from '../model/collections.ts';
import { sideBySide } from './package-pairs.ts';
import { canonical, type Table } from './package-values.ts';

export interface Requirement {
  /** Undefined for an entry that is not about one package; it then counts as a setting. */
  name: string | undefined;
  spec: string;
  /** An override or constraint, which applies only if something else asks for the package. */
  isIndirect?: boolean;
}

/**
 * What a key holds: nothing that a test depends on (`inert`), a setting in which the order of keys counts
 * (`ordered`), requirements (a function that lists them), or more keys. A key with no rule is a setting.
 */
export type KeyRule = 'inert' | 'ordered' | ((value: unknown) => Requirement[]) | KeyRules;

/** `*` stands for every other key. */
export interface KeyRules {
  [key: string]: KeyRule;
}

export interface KeyChanges {
  /** Dotted paths. */
  settings: string[];
  /** A reason for each package whose requirement changed. */
  packages: Map<string, string>;
  /** The packages that either version asks for by name. */
  declared: Set<string>;
}

interface Contents {
  settings: Map<string, string>;
  /** Each spec of a package, after the key that holds it. */
  packages: Map<string, string[]>;
}

export function inert(...keys: string[]): KeyRules {
  return Object.fromEntries(keys.map((key) => [key, 'inert']));
}

export function keyChanges(before: Table, after: Table, rules: KeyRules): KeyChanges {
  const declared = new Set<string>();
  const [old, next] = [contentsOf(before, rules, declared), contentsOf(after, rules, declared)];
  const packages = new Map<string, string>();
  for (const [name, oldSpecs = [], nextSpecs = []] of sideBySide(old.packages, next.packages)) {
    const differing = firstMissing(nextSpecs, oldSpecs) ?? firstMissing(oldSpecs, nextSpecs);
    if (differing === undefined) continue;
    const key = differing.slice(0, differing.indexOf('\0'));
    packages.set(name, `${verbFor(oldSpecs, nextSpecs)} ${name} in "${key}"`);
  }
  return { settings: changedKeys(old.settings, next.settings), packages, declared };
}

export function changedKeys(
  before: ReadonlyMap<string, unknown>,
  after: ReadonlyMap<string, unknown>,
): string[] {
  return [...sideBySide(before, after)]
    .filter(([, old, next]) => canonical(old) !== canonical(next))
    .map(([key]) => key);
}

function contentsOf(document: Table, rules: KeyRules, declared: Set<string>): Contents {
  const contents: Contents = { settings: new Map(), packages: new Map() };
  const visit = (path: string, value: unknown, rule: KeyRule | undefined): void => {
    if (rule === 'inert') return;
    if (typeof rule === 'function') {
      const others: string[] = [];
      for (const { name, spec, isIndirect } of rule(value)) {
        if (name === undefined) others.push(spec);
        else addTo(contents.packages, name, `${path}\0${spec}`);
        if (name !== undefined && !isIndirect) declared.add(name);
      }
      if (others.length > 0) contents.settings.set(path, canonical(unique(others)));
    } else if (typeof rule === 'object' && isRecord(value)) {
      for (const [key, part] of Object.entries(value)) {
        visit(path ? `${path}.${key}` : key, part, Object.hasOwn(rule, key) ? rule[key] : rule['*']);
      }
    } else contents.settings.set(path, rule === 'ordered' ? JSON.stringify(value) : canonical(value));
  };
  visit('', document, rules);
  return contents;
}

function verbFor(oldSpecs: readonly string[], nextSpecs: readonly string[]): string {
  if (oldSpecs.length === 0) return 'adds';
  return nextSpecs.length === 0 ? 'removes' : 'changes';
}

function firstMissing(specs: readonly string[], from: readonly string[]): string | undefined {
  const present = new Set(from);
  return specs.find((spec) => !present.has(spec));
}
