// Works out which functions of a source file ran, from the ranges of its compiled script that did not.
import { unescape as percentDecode } from 'node:querystring';
import { decode as decodeMappings } from '@jridgewell/sourcemap-codec';
import type { Routine } from '../languages/anatomy.ts';
import { baseName } from '../model/paths.ts';

/** Given pairs of offsets in order, tells for each routine whether it may have run. */
export type Entered = (unentered: readonly number[]) => boolean[];

const INLINE_MAP = /\/\/# sourceMappingURL=data:application\/json[^,\n]*;base64,([\w+/=]+)/g;
const WORD = /[A-Za-z_$][\w$]*/y;
/** Compilers rename and rewrite much. A map that is out by a line or a column agrees on almost nothing. */
const LEAST_AGREEMENT = 0.3;
const SURE_AGREEMENT = 0.6;
const LONGEST_WRAPPER = 1000;

/** An offset in the script, and the one in the source that it was compiled from. */
type Mark = [script: number, source: number];

/** Undefined where the script cannot be matched with its source. */
export function matchScript(
  script: string,
  source: string,
  path: string,
  routines: readonly Routine[],
): Entered | undefined {
  const shift = isBlanked(script, source) ? 0 : script.indexOf(source);
  if (shift >= 0) return byPosition(routines, shift);
  if (routines.length === 0 && script.search(INLINE_MAP) >= 0) return () => [];
  const marks = marksOf(script, source, path);
  return marks && byMarks(routines, marks);
}

/** Node runs TypeScript with its types turned to spaces, which moves nothing. */
function isBlanked(script: string, source: string): boolean {
  if (script.length < source.length) return false;
  for (let at = 0; at < source.length; at++)
    if (script[at] !== source[at] && !/[\s;()]/.test(script[at] as string)) return false;
  return true;
}

function byPosition(routines: readonly Routine[], shift: number): Entered {
  return (unentered) => {
    let range = 0;
    const byStart = routines
      .map((routine, at) => ({ ...routine, at }))
      .sort((one, other) => one.from - other.from);
    const entered = routines.map(() => true);
    for (const { from, to, at } of byStart) {
      while (range < unentered.length && (unentered[range + 1] as number) - shift <= from) range += 2;
      const [start, end] = [(unentered[range] as number) - shift, (unentered[range + 1] as number) - shift];
      entered[at] = !(start <= from && end > to) || (start === from && isOnlyAFunction(routines, at));
    }
    return entered;
  };
}

/** In `() => () => 1`, what starts at the outer function's body belongs to the inner one. */
function isOnlyAFunction(routines: readonly Routine[], at: number): boolean {
  const [outer, inner] = [routines[at], routines[at + 1]];
  return inner?.parent === at && inner.to === outer?.to && outer.body === outer.from;
}

/** A routine ran if any code that was compiled from its own text lies outside the ranges. */
function byMarks(routines: readonly Routine[], marks: readonly Mark[]): Entered {
  const owners = new Int32Array(routines.reduce((end, { to }) => Math.max(end, to), 0)).fill(-1);
  for (const [at, { from, to }] of routines.entries()) owners.fill(at, from, to);
  const owned = marks.flatMap(([offset, origin]) => {
    const owner = owners[origin] ?? -1;
    return owner < 0 ? [] : [{ offset, owner }];
  });
  const isMarked = new Set(owned.map(({ owner }) => owner));
  return (unentered) => {
    const entered = routines.map(() => false);
    let range = 0;
    for (const { offset, owner } of owned) {
      while (range < unentered.length && (unentered[range + 1] as number) <= offset) range += 2;
      if (!(offset >= (unentered[range] as number))) entered[owner] = true;
    }
    routines.forEach(({ parent }, at) => {
      if (!isMarked.has(at) || isOnlyAFunction(routines, at))
        entered[at] = parent === undefined || (entered[parent] as boolean);
    });
    return entered;
  };
}

/** The script's source map, in the order of the script. */
function marksOf(script: string, source: string, path: string): Mark[] | undefined {
  const inline = [...script.matchAll(INLINE_MAP)].at(-1)?.[1];
  // Compilers do not agree on whether these end a line.
  if (!inline || /[\u2028\u2029]|\r(?!\n)/.test(source)) return undefined;
  const { mappings, sources } = JSON.parse(Buffer.from(inline, 'base64').toString()) as {
    mappings?: string;
    sources?: string[];
  };
  if (
    mappings === undefined ||
    sources?.length !== 1 ||
    !percentDecode(sources[0] ?? '').includes(baseName(path))
  )
    return undefined;

  const [scriptLines, sourceLines] = [lineStartsOf(script), lineStartsOf(source)];
  const lines = decodeMappings(mappings).map((segments, line) =>
    segments.flatMap(([column, , sourceLine = Number.NaN, sourceColumn = 0]): Mark[] => {
      const mark: Mark = [
        (scriptLines[line] as number) + column,
        (sourceLines[sourceLine] as number) + sourceColumn,
      ];
      return mark.some(Number.isNaN) ? [] : [mark];
    }),
  );
  const agreementOf = (marks: readonly Mark[]): number => {
    const words = marks.filter(([, origin]) => wordAt(source, origin));
    const agreeing = words.filter(([offset, origin]) => wordAt(script, offset) === wordAt(source, origin));
    // By word of the source, since code that a compiler adds takes the place of a word beside it.
    const countOf = (list: readonly Mark[]): number => new Set(list.map(([, origin]) => origin)).size;
    return countOf(agreeing) / countOf(words);
  };
  // A runner may put its wrapper, which ends in a brace, before the first line. Unplaced, that counts as run.
  const [first = [], ...rest] = lines;
  const shifts = [0, ...[...script.slice(0, LONGEST_WRAPPER).matchAll(/\{/g)].map(({ index }) => index + 1)];
  const placed = shifts
    .map((shift) => first.map(([offset, origin]): Mark => [offset + shift, origin]))
    .find((marks) => agreementOf(marks) > SURE_AGREEMENT);
  const marks = rest.flat();
  return agreementOf(marks) < LEAST_AGREEMENT
    ? undefined
    : [...(placed ?? first.map(([, origin]): Mark => [-1, origin])), ...marks];
}

function lineStartsOf(text: string): number[] {
  return [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
}

function wordAt(text: string, offset: number): string | undefined {
  WORD.lastIndex = offset;
  return WORD.exec(text)?.[0];
}
