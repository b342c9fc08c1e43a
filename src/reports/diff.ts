// Reads a unified diff, from git or from `diff -u`.
import { stripVTControlCharacters } from 'node:util';
import { parsePatch, type StructuredPatch } from 'diff';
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
}

/** These name a changed file in a form that has no hunks to read, so passing over one would lose that file. */
const UNREAD = /^(?:diff --(?:cc|combined) |Only in .*: |Submodule \S+ [\da-f]+\.{2,3}[\da-f]+)/m;

/** @param name says where the text came from */
export function parseDiff(given: string, name: string): DiffedFile[] {
  const refusal = (clause: string): Error => new ThresherError('usage', `${name} ${clause}`);
  if (given.trim() === '') throw refusal('is empty. Check the command that wrote the diff.');
  if (/^.{0,2}[ -~]\0[ -~]\0/s.test(given))
    throw refusal('is in UTF-16. Write it with `git diff --output FILE`.');
  const text = (given.startsWith('\x1b') ? stripVTControlCharacters(given) : given).replace(/\r+\n/g, '\n');
  const unread = UNREAD.exec(text)?.[0].trim();
  if (unread)
    throw refusal(
      `has "${unread}", which cannot be read. Write it with \`git diff --submodule=short BASE\`.`,
    );
  let patches: StructuredPatch[];
  try {
    patches = parsePatch(text).filter(
      ({ newFileName, isGit, hunks }) => newFileName !== undefined || isGit || hunks.length > 0,
    );
  } catch (error) {
    throw refusal(`is cut off or damaged: ${messageOf(error).split('\n', 1)[0]?.slice(0, 200)}.`);
  }
  const files = patches.flatMap((patch) => {
    const [before, after] = pathsOf(patch);
    if (before ?? after) return filesOf(patch, before, after);
    throw refusal(
      'has a change whose file cannot be told. Write it with `git diff`, from the root and with its usual prefixes.',
    );
  });
  if (files.length === 0) throw refusal('is not a diff. Give what `git diff` prints.');
  const byPath = new Map<string, DiffedFile>();
  // A series of commits may change one file many times.
  for (const file of files)
    byPath.set(file.path, byPath.has(file.path) ? { ...file, status: 'edited', patch: undefined } : file);
  return [...byPath.values()];
}

function pathsOf({
  oldFileName,
  newFileName,
  isCreate,
  isDelete,
  isCopy,
}: StructuredPatch): (string | undefined)[] {
  const names = [isCreate || isCopy ? undefined : oldFileName, isDelete ? undefined : newFileName].map(
    (name) => (name === '/dev/null' ? undefined : name),
  );
  // Git's prefixes differ between the sides, which tells them from a folder that is called `a`.
  const hasPrefixes =
    names.every((name) => name === undefined || /^[abciow]\//.test(name)) && names[0] !== names[1];
  return names.map((name) =>
    name?.startsWith('/') ? undefined : name && resolveFrom('', hasPrefixes ? name.slice(2) : name),
  );
}

function filesOf(
  patch: StructuredPatch,
  before: string | undefined,
  after: string | undefined,
): DiffedFile[] {
  const [first] = patch.hunks;
  const line = Math.max(
    1,
    (first?.newStart ?? 1) + (first?.lines.findIndex((text) => !text.startsWith(' ')) ?? 0),
  );
  const isBinary = patch.isBinary === true;
  if (before === after && after) {
    const isWhole = first !== undefined && patch.oldMode === patch.newMode;
    return [{ path: after, status: 'edited', isBinary, line, patch: isWhole ? patch : undefined }];
  }
  return [
    ...(before
      ? [{ path: before, status: 'deleted', isBinary, line: 1, patch: after ? undefined : patch } as const]
      : []),
    ...(after ? [{ path: after, status: 'added', isBinary, line } as const] : []),
  ];
}
