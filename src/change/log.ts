// Reads git's patches as they stream by, so that a long history takes little memory.
import { ThresherError } from '../model/errors.ts';
import type { LoggedChange, LoggedFile } from '../model/logged-change.ts';
import { endingOf, runReading } from '../system/process.ts';
import { SOURCE_EXTENSIONS } from './roles.ts';

const BRANCH = /\b(?:if|elif|for|while|case|catch|except|and|or)\b|&&|\|\|/g;
const COMMENT = /^.\s*(?:#|\/\/|\/?\*)/;
/** A longer line is data, or minified. */
const LONGEST_LINE = 1000;
const HEADER = '\x01';
export const LOG_FORMAT = '--format=%x01%H %ct %aE %s%n%w(0,1,1)%b';

/** Whatever the user's config says. */
const PATCH_OPTIONS = [
  '-p',
  '-U0',
  '--inter-hunk-context=0',
  '-M',
  '--full-index',
  '--no-color',
  '--no-ext-diff',
  '--no-textconv',
  '--no-relative',
  '--src-prefix=a/',
  '--dst-prefix=b/',
  '--ignore-submodules',
];

export function countBranches(line: string): number {
  return line.length > LONGEST_LINE || COMMENT.test(line) ? 0 : (line.match(BRANCH)?.length ?? 0);
}

/** @param command `log` with `LOG_FORMAT`, or `diff`, whose one change has no commit */
export async function readPatches(
  { root, signal }: { root: string; signal: AbortSignal },
  [command = '', ...args]: readonly string[],
  onChange: (change: LoggedChange) => void,
): Promise<void> {
  const reader = new PatchReader(onChange);
  const paths = SOURCE_EXTENSIONS.map((extension) => `*.${extension}`);
  const settings = ['-c', 'core.quotePath=false', '-c', 'log.showSignature=false', '-c', 'log.showRoot=true'];
  const argv = [
    'git',
    '--no-optional-locks',
    ...settings,
    command,
    ...PATCH_OPTIONS,
    ...args,
    '--',
    ...paths,
  ];
  const exit = await runReading({ argv, cwd: root, signal }, (line) => reader.add(line));
  if (exit.status !== 0) throw new ThresherError('git_failed', `git ${command} ${endingOf(exit)}.`);
  reader.end();
}

class PatchReader {
  readonly #onChange: (change: LoggedChange) => void;
  #change: LoggedChange = { commit: '', at: Date.now(), author: '', message: '', files: [] };
  #file: LoggedFile | undefined;

  constructor(onChange: (change: LoggedChange) => void) {
    this.#onChange = onChange;
  }

  add(line: string): void {
    const file = this.#file;
    const hunk = line.startsWith('@@ ') && /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(line);
    const header = line.startsWith(HEADER) && /^.([\da-f]{40,}) (\d+) (\S*) ?(.*)/.exec(line);
    if (header) {
      this.end();
      const [, commit = '', seconds, author = '', message = ''] = header;
      this.#change = { commit, at: Number(seconds) * 1000, author: author.toLowerCase(), message, files: [] };
      this.#file = undefined;
    } else if (line.startsWith('diff --git ')) {
      this.#file = { path: '', hunks: [], branchesAdded: 0, branchesDeleted: 0 };
      this.#change.files.push(this.#file);
    } else if (!file) {
      // A merge has the pull request's title on the first line of its body.
      if (/^Merge [^\n]*$/.test(this.#change.message) && line.trim()) this.#change.message += `\n${line}`;
    } else if (hunk) {
      const [first, deleted, added] = [Number(hunk[1]), Number(hunk[2] ?? 1), Number(hunk[3] ?? 1)];
      file.hunks.push({ start: deleted > 0 ? first - 1 : first, deleted, added });
    } else if (file.hunks.length === 0) readHeader(file, line);
    else if (line.startsWith('+')) file.branchesAdded += countBranches(line);
    else if (line.startsWith('-')) file.branchesDeleted += countBranches(line);
  }

  end(): void {
    const files = this.#change.files.filter(({ path }) => path);
    if (files.length > 0 || this.#change.commit) this.#onChange({ ...this.#change, files });
  }
}

/** A name that git still quotes keeps its escapes, which is the same name in every commit. */
function readHeader(file: LoggedFile, line: string): void {
  const [, key, value = ''] = /^(---|\+\+\+|rename from|rename to|index) (.*?)\t?$/.exec(line) ?? [];
  const path = value.replace(/^"|"$/g, '');
  if (key === 'index') file.blob = /\.\.(\w+)/.exec(value)?.[1];
  else if (key === 'rename from') file.from = path;
  else if (key === 'rename to') file.path = path;
  else if (key === '---' && path !== '/dev/null') file.from = path.slice(2);
  else if (key === '+++' && path !== '/dev/null') file.path = path.slice(2);
  else if (key === '+++') Object.assign(file, { path: file.from, isGone: true });
}
