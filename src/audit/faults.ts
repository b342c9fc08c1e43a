// Deals out the faults that a repository allows, a kind at a time, in an order that the seed fixes.
import { isUtf8 } from 'node:buffer';
import { PLANTED } from '../languages/fault-maker.ts';
import { languageOf } from '../languages/index.ts';
import type { Language } from '../languages/language.ts';
import { addTo } from '../model/collections.ts';
import { FAULT_KINDS, type FaultKind, type Mutation } from '../model/fault.ts';
import { baseName, parentOf } from '../model/paths.ts';
import { decode } from '../system/files.ts';
import { createRandom, shuffled } from './chance.ts';
import { findPastFixes, patchUndoing } from './past-fixes.ts';
import type { ScratchCopy } from './scratch-copy.ts';
import type { Targets } from './targets.ts';

export interface Fault {
  kind: FaultKind;
  files: string[];
  line?: number;
  what: string;
  patch: Buffer;
}

interface Site extends Omit<Fault, 'patch'> {
  patch(): Promise<Buffer>;
}

/** So that one table of constants, or one large module, does not get most of a kind's faults. */
const MOST_OF_A_KIND_IN_A_FILE = 12;
const SIDELINE_WEIGHT = 0.03;
const LARGEST_BYTES = 1 << 20;

/** Each patch fits the copy as committed, which it must be in whenever the next is asked for. */
export async function* dealFaults(
  copy: ScratchCopy,
  original: string,
  targets: Targets,
  seed: string,
): AsyncGenerator<Fault> {
  const random = createRandom(seed);
  const byKind = new Map<FaultKind, Site[]>();
  for (const site of await findSites(copy, original, targets, random)) addTo(byKind, site.kind, site);
  const weightOf = ({ files }: Site): number => (files.every(targets.isSideline) ? SIDELINE_WEIGHT : 1);
  const piles = FAULT_KINDS.map((kind) => shuffled(byKind.get(kind) ?? [], random, weightOf).reverse());
  while (piles.some((pile) => pile.length > 0)) {
    for (const pile of shuffled(piles, random)) {
      for (let site = pile.pop(); site; site = pile.pop()) {
        const patch = await site.patch();
        if (!(await copy.fits(patch))) continue;
        yield { ...site, patch };
        break;
      }
    }
  }
}

async function findSites(
  copy: ScratchCopy,
  original: string,
  targets: Targets,
  random: () => number,
): Promise<Site[]> {
  const files = await copy.plainFiles();
  const [sources, data] = [files.filter(targets.isSource), files.filter(targets.isData)];
  const byFolder = new Map<string, string[]>();
  for (const path of sources) addTo(byFolder, parentOf(path), path);

  const inSources: Site[][] = [];
  for (const path of sources) {
    const neighbours = byFolder.get(parentOf(path)) ?? [];
    const sibling = neighbours[Math.floor(random() * neighbours.length)];
    inSources.push(await sitesInSource(copy, path, sibling === path ? undefined : sibling, random));
  }
  // A folder of samples may hold thousands of files, which would leave the sources hardly a turn.
  const deletable = [...sources, ...shuffled(data, random).slice(0, sources.length)];
  const present = new Set(sources);
  const fixes = await findPastFixes(original, (path) => present.has(path));
  return [
    ...inSources.flat(),
    ...data.map((path) => siteInData(copy, path, random())),
    ...deletable.map(
      (path): Site => ({
        kind: 'deleted_file',
        files: [path],
        what: 'deletes the file',
        patch: () => copy.patchFor(path, null),
      }),
    ),
    ...fixes.map(
      (fix): Site => ({
        kind: 'past_fix',
        files: fix.sources,
        what: `undoes ${fix.commit.slice(0, 8)}, "${fix.subject}"`,
        patch: () => patchUndoing(original, fix),
      }),
    ),
  ];
}

async function sitesInSource(
  copy: ScratchCopy,
  path: string,
  sibling: string | undefined,
  random: () => number,
): Promise<Site[]> {
  const content = copy.read(path);
  if (!content || content.length > LARGEST_BYTES || !isUtf8(content)) return [];
  const language = languageOf(path) as Language;
  const maker = await language.faultMaker();
  const text = decode(content).replaceAll('\r\n', '\n');
  const mutated = ({ start, end, text: inserted }: Mutation): Buffer => {
    const mark = content.toString().startsWith('\uFEFF') ? '\uFEFF' : '';
    const edited = mark + text.slice(0, start) + inserted + text.slice(end);
    return Buffer.from(content.includes('\r\n') ? edited.replaceAll('\n', '\r\n') : edited);
  };
  const byKind = new Map<FaultKind, Mutation[]>();
  for (const mutation of maker.mutations(text, language.dialect(path), sibling && baseName(sibling)))
    addTo(byKind, mutation.kind, mutation);
  return [...byKind.values()]
    .flatMap((mutations) => shuffled(mutations, random).slice(0, MOST_OF_A_KIND_IN_A_FILE))
    .map((mutation) => ({
      kind: mutation.kind,
      files: [path],
      line: text.slice(0, mutation.start).split('\n').length,
      what: mutation.what,
      patch: () => copy.patchFor(path, mutated(mutation)),
    }));
}

function siteInData(copy: ScratchCopy, path: string, chance: number): Site {
  const empties = chance < 0.5;
  const edited = (): Buffer => {
    // As Latin-1, every byte comes back as it was.
    const text = empties ? '' : (copy.read(path)?.toString('latin1') ?? '');
    return Buffer.from(
      text.replace(/\d+|[a-z]+/gi, (word) => (/\d/.test(word) ? `1${word}` : word + PLANTED)),
      'latin1',
    );
  };
  return {
    kind: 'data_file',
    files: [path],
    what: empties ? 'empties the file' : 'alters every word and number',
    patch: () => copy.patchFor(path, edited()),
  };
}
