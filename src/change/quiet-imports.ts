// Shows from the files alone that an import can be added or removed with no effect but on its own names.
import { extname } from 'node:path/posix';
import type { Anatomy, Taking } from '../languages/anatomy.ts';
import type { Doubt, Resolver } from '../languages/language.ts';
import { parentOf, resolveFrom } from '../model/paths.ts';

export interface Modules {
  /** One for each way in which the suite resolves imports. */
  resolvers: readonly Resolver[];
  anatomyOf(path: string): Anatomy | undefined;
}

/** The modules that the proof rests on; undefined where any of the file's doubts stays. */
export function proveImports(
  file: string,
  doubts: readonly Omit<Doubt, 'path'>[],
  modules: Modules,
): string[] | undefined {
  const spellings = spellingsThatWork(file, doubts, modules);
  const named = new Set<string>();
  const loaded = new Set<string>();

  const holds = (from: string, { specifier, name }: Taking, isGone = false): boolean => {
    const target = targetOf(from, specifier, modules);
    const anatomy = target === undefined || target === file ? undefined : modules.anatomyOf(target);
    if (!anatomy || target === undefined) return false;
    named.add(target);
    if (name !== undefined) return anatomy.steps.some(({ binds }) => binds.includes(`:${name}`));
    if (!isGone && !spellings.has(spellingOf(from, specifier, target))) return false;
    if (loaded.has(target)) return true;
    loaded.add(target);
    return (
      anatomy.isQuiet === true && anatomy.steps.every(({ takes }) => !takes || holds(target, takes, isGone))
    );
  };
  // What was loaded before need not be spelled in any way, so it is looked at last.
  const inOrder = doubts.toSorted((one, other) => Number(one.isGone ?? 0) - Number(other.isGone ?? 0));
  return inOrder.every(({ takes, isGone }) => takes && holds(file, takes, isGone)) ? [...named] : undefined;
}

/** Our resolver finds all that any tool might. The runner's own is known only by the imports that it has served. */
function spellingsThatWork(
  file: string,
  doubts: readonly Omit<Doubt, 'path'>[],
  modules: Modules,
): Set<string> {
  const fresh = new Set(doubts.map(({ lookup }) => lookup));
  const spellings = new Set([`${extname(file)} for ${extname(file)}`]);
  for (const { takes, hash } of modules.anatomyOf(file)?.steps ?? []) {
    if (!takes || takes.name !== undefined || takes.isIdle || fresh.has(hash)) continue;
    const target = targetOf(file, takes.specifier, modules);
    if (target !== undefined) spellings.add(spellingOf(file, takes.specifier, target));
  }
  return spellings;
}

/** What the specifier leaves out or writes otherwise, and the kind of file. An alias is like no other. */
function spellingOf(from: string, specifier: string, target: string): string {
  if (!specifier.startsWith('.')) return `${from} ${specifier}`;
  const written = resolveFrom(parentOf(from), specifier) ?? '';
  const [stem, ending] = [target.slice(0, -extname(target).length), extname(target)];
  const kind = /^\.[cm]?[jt]sx?$/.test(extname(written)) ? extname(written) : '';
  return written === stem + kind ? `${kind} for ${ending}` : `${from} ${specifier}`;
}

function targetOf(from: string, specifier: string, { resolvers }: Modules): string | undefined {
  const found = resolvers.map((resolver) => resolver.resolve(from, { specifier }));
  const files = new Set(found.flatMap(({ files }) => files));
  const isOwn = found.every(
    ({ files, packages = [], standIns = [] }) => files.length > 0 && packages.length + standIns.length === 0,
  );
  return isOwn && files.size === 1 ? [...files][0] : undefined;
}
