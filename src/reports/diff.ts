// Reads a unified diff, from git or from `diff -u`.
import { stripVTControlCharacters } from 'node:util';
import { parsePatch, type StructuredPatch } from 'diff';
import { groupBy } from '../model/collections.ts';
import { messageOf, ThresherError } from '../model/errors.ts';
import { resolveFrom } from '../model/paths.ts';

export interface DiffedFile {
  path: string;
  /** A rename is a deletion and an addition. */
  status: 'added' | 'deleted' | 'edited';
  isBinary: boolean;
  /** The first line of the new version that the diff adds, or that follows what it removes. */
  line: number;
  /** Absent where its hunks do not tell the whole change. */
  patch?: StructuredPatch;
  /** The start of the old version's blob id, where git gave it. */
  oldId?: string;
}

/** What the library does not keep of git's header. */
interface GitHeader {
  /** Where both sides are one file. */
  path?: string;
  oldId?: string;
}

/** These name a changed file in a form that has no hunks to read, so passing over one would lose that file. */
const UNREAD = /^(?:diff --(?:cc|combined) |Submodule \S+ [\da-f]+\.{2,3}[\da-f]+)/;
const ONLY_ON_ONE_SIDE = /^Only in .*: /;
const BINARY = /^Binary files (.+) and (.+) differ$/;
const UTF_16_READ_AS_UTF_8 = /^.{0,2}[ -~]\0[ -~]\0/s;
const LONGEST_HEADER = 8192;

/** @param name says where the text came from */
export function parseDiff(given: string, name: string): DiffedFile[] {
  const refusal = (clause: string): Error => new ThresherError('usage', `${name} ${clause}`);
  if (given.trim() === '') throw refusal('is empty. Check the command that wrote the diff.');
  if (UTF_16_READ_AS_UTF_8.test(given))
    throw refusal('is in UTF-16. Write it with `git diff --output FILE`.');
  const plain = given.startsWith('\x1b') ? stripVTControlCharacters(given) : given;
  // Beside other line ends, a lone CR belongs to the text of a changed line.
  const lines = plain.split(plain.includes('\n') ? /\r{0,2}\n/ : '\r');
  const headers = gitHeadersIn(lines);
  const outsideGit = headers.length > 0 ? [] : lines.filter(({ length }) => length < LONGEST_HEADER);
  const unread =
    lines.find((line) => UNREAD.test(line)) ?? outsideGit.find((line) => ONLY_ON_ONE_SIDE.test(line));
  if (unread)
    throw refusal(
      `has "${unread.slice(0, 200)}", which cannot be read. Write it with \`git diff --submodule=short BASE\` or \`diff -ruN\`.`,
    );
  let patches: StructuredPatch[];
  try {
    patches = parsePatch(lines.join('\n')).filter(
      ({ newFileName, isGit, hunks }) => newFileName !== undefined || isGit || hunks.length > 0,
    );
  } catch (error) {
    throw refusal(`is cut off or damaged: ${messageOf(error).split('\n', 1)[0]?.slice(0, 200)}.`);
  }
  for (const [, oldFileName, newFileName] of outsideGit.map((line) => BINARY.exec(line) ?? []))
    if (oldFileName)
      patches.push({ oldFileName, newFileName, oldHeader: '', newHeader: '', hunks: [], isBinary: true });

  let gitPatches = 0;
  const files = patches.flatMap((patch) => {
    const header = (patch.isGit && headers[gitPatches++]) || {};
    const [before, after] = pathsOf(patch, header);
    if (before ?? after) return filesOf(patch, header, before, after);
    throw refusal(
      'has a change whose file cannot be told. Write it with `git diff`, with paths inside the repository.',
    );
  });
  if (files.length === 0) throw refusal('is not a diff. Give what `git diff` prints.');
  return [...groupBy(files, ({ path }) => path).values()].map(inOneStep);
}

function gitHeadersIn(lines: readonly string[]): GitHeader[] {
  const headers: GitHeader[] = [];
  for (const line of lines) {
    const last = headers.at(-1);
    if (line.startsWith('diff --git ')) {
      const sides = line.slice('diff --git '.length, LONGEST_HEADER);
      // With no prefixes, and then with any.
      const [, path] = /^([^"].*) \1$/.exec(sides) ?? /^[^"/]+\/(.+) [^/]+\/\1$/.exec(sides) ?? [];
      headers.push({ path });
    } else if (last && line.startsWith('index ')) last.oldId ??= /^index ([\da-f]+)\.\./.exec(line)?.[1];
  }
  return headers;
}

function pathsOf(patch: StructuredPatch, header: GitHeader): (string | undefined)[] {
  const { oldFileName, newFileName, isGit, isRename, isCopy, hunks } = patch;
  const [one, other] = [oldFileName, newFileName].map((name) => {
    if (name === '/dev/null') return undefined;
    // Only git writes slashes on Windows, whatever was typed.
    return isGit ? name : name?.replaceAll('\\', '/');
  });
  const unprefixed = (name: string): string => name.slice(name.indexOf('/') + 1);
  // Prefixes differ between the sides, which tells them from a folder that is called `a`.
  const hasPrefixes =
    one !== other &&
    ([one, other].every((name) => name === undefined || /^[abciow]\//.test(name)) ||
      (!isRename && !isCopy && unprefixed(one ?? '') === unprefixed(other ?? '')));
  // `diff -N` writes a file that is not there as an empty one.
  const only = !isGit && hunks.length === 1 ? hunks[0] : undefined;
  const isAbsent = [
    patch.isCreate ||
      isCopy ||
      oldFileName === '/dev/null' ||
      (only?.oldLines === 0 && only.oldStart === 1 && isEpoch(patch.oldHeader)),
    patch.isDelete ||
      newFileName === '/dev/null' ||
      (only?.newLines === 0 && only.newStart === 1 && isEpoch(patch.newHeader)),
  ];
  return [one, other].map((name, side) => {
    const path = (!isRename && !isCopy && header.path) || (name && hasPrefixes ? unprefixed(name) : name);
    return isAbsent[side] || !path || path.startsWith('/') ? undefined : resolveFrom('', path);
  });
}

function isEpoch(time = ''): boolean {
  return /^19(?:70-01-01|69-12-31)/.test(time);
}

function filesOf(
  patch: StructuredPatch,
  { oldId }: GitHeader,
  before?: string,
  after?: string,
): DiffedFile[] {
  const [first] = patch.hunks;
  const line = Math.max(
    1,
    (first?.newStart ?? 1) + (first?.lines.findIndex((text) => !text.startsWith(' ')) ?? 0),
  );
  const isBinary = patch.isBinary === true;
  if (before === after && after) {
    const isWhole = first !== undefined && patch.oldMode === patch.newMode;
    return [{ path: after, status: 'edited', isBinary, line, patch: isWhole ? patch : undefined, oldId }];
  }
  return [
    ...(before
      ? [{ path: before, status: 'deleted', isBinary, line: 1, patch: after ? undefined : patch } as const]
      : []),
    ...(after ? [{ path: after, status: 'added', isBinary, line } as const] : []),
  ];
}

/** A series of commits may change one file many times. */
function inOneStep(steps: DiffedFile[]): DiffedFile {
  const [first, last] = [steps[0], steps.at(-1)] as [DiffedFile, DiffedFile];
  if (first === last) return last;
  if (last.status === 'deleted') return { ...last, patch: undefined };
  return { ...last, status: first.status === 'added' ? 'added' : 'edited', patch: undefined };
}
