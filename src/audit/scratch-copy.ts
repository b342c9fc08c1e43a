// A repository of our own to break. It borrows the user's objects to read, and shares nothing else.
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type Checkout, toRepositoryPath } from '../checkout/checkout.ts';
import { git, records, tryGit } from '../checkout/git.ts';
import { type Repository, resolveCommit } from '../checkout/repository.ts';
import { messageOf, ThresherError } from '../model/errors.ts';
import { readBytes, readText } from '../system/files.ts';
import { copyFiles } from './copy-files.ts';

const PREFIX = 'thresher-audit-';
/** Laid over the user's global settings, which may run hooks, reshape a diff or mend a patch. */
const SETTINGS = {
  'core.hooksPath': '.git/no-hooks',
  'core.fsmonitor': 'false',
  'core.safecrlf': 'false',
  'gc.auto': '0',
  'apply.whitespace': 'nowarn',
};
export const PLAIN_DIFF = ['diff-tree', '--patch', '--binary', '--no-renames'];

export class ScratchCopy {
  readonly root: string;
  readonly #home: string;
  #lastWriteMs = Date.now();
  #compiledAsOfMs = 0;

  private constructor(home: string, name: string) {
    this.#home = home;
    this.root = join(home, name);
  }

  static async of(repository: Repository, onFolder: (copied: number) => void): Promise<ScratchCopy> {
    const temporary = realpathSync(tmpdir());
    if (toRepositoryPath(repository.root, temporary) !== undefined)
      throw new ThresherError(
        'usage',
        `The temporary folder ${temporary} is inside the repository. Set TMPDIR to one outside it.`,
      );
    removeAbandoned(temporary);
    const copy = new ScratchCopy(
      mkdtempSync(join(temporary, `${PREFIX}${process.pid}-`)),
      basename(repository.root),
    );
    try {
      await copy.#initialise(repository, await copyFiles(repository.root, copy.root, onFolder));
      return copy;
    } catch (error) {
      copy.remove();
      if (error instanceof ThresherError) throw error;
      const advice = 'Set TMPDIR to a folder with room for it';
      throw new ThresherError(
        'audit_failed',
        `The repository could not be copied: ${messageOf(error)}. ${advice}.`,
      );
    }
  }

  async #initialise(repository: Repository, virtualenvs: readonly string[]): Promise<void> {
    await this.git('init', '--quiet', '--template=', `--object-format=${repository.objectFormat}`);
    await this.git('symbolic-ref', 'HEAD', 'refs/heads/main');
    for (const setting of Object.entries(SETTINGS)) await this.git('config', ...setting);
    const gitDir = join(this.root, '.git');
    const installed = [
      'node_modules',
      '__pycache__',
      ...virtualenvs.map((path) => `/${path.replace(/[*?[\\]/g, '\\$&')}/`),
    ];
    for (const [path, lines] of [
      ['objects/info/alternates', [join(repository.gitDir, 'objects')]],
      ['info/exclude', [readText(join(repository.gitDir, 'info/exclude')) ?? '', ...installed]],
    ] as const) {
      mkdirSync(join(gitDir, path, '..'), { recursive: true });
      writeFileSync(join(gitDir, path), `${lines.join('\n')}\n`);
    }
  }

  /** Commits the files as they were copied, uncommitted work included. */
  async commitAll(repository: Repository, { nested }: Checkout): Promise<void> {
    const head = await resolveCommit(repository, 'HEAD');
    // So that a tracked file which is also ignored stays tracked.
    if (head) await this.git('read-tree', head);
    await this.git('update-index', '--force-remove', '--', ...nested);
    await this.git('add', '--all');
    const tree = await this.git('write-tree');
    const author = ['-c', 'user.name=thresher', '-c', 'user.email=thresher@localhost'];
    const commit = await this.git(
      ...author,
      'commit-tree',
      '--no-gpg-sign',
      '-m',
      'Audited tree',
      tree.trim(),
    );
    await this.git('update-ref', 'HEAD', commit.trim());
  }

  /** Undoes every edit, and removes what the tests left behind. */
  async reset(commit = 'HEAD'): Promise<void> {
    await this.#writing(() => this.git('reset', '--quiet', '--hard', commit));
    await this.git('clean', '--quiet', '-ffd');
  }

  async fits(patch: Uint8Array): Promise<boolean> {
    return (await tryGit(this.root, ['apply', '--check'], patch)).status === 0;
  }

  /** False, with nothing changed, where the patch does not fit. */
  async apply(patch: Uint8Array): Promise<boolean> {
    const { status } = await this.#writing(() => tryGit(this.root, ['apply'], patch));
    return status === 0;
  }

  /** The patch that gives a file this content, or deletes it. The files on disk stay as they are. */
  async patchFor(path: string, content: Uint8Array | null): Promise<Buffer> {
    const [entry = ''] = records(
      await git(this.root, ['ls-files', '-z', '--stage', '--', `:(literal)${path}`]),
    );
    if (content === null) {
      await this.git('update-index', '--force-remove', '--', path);
    } else {
      const id = await git(this.root, ['hash-object', '-w', '--stdin', `--path=${path}`], content);
      await this.git('update-index', '--cacheinfo', entry.slice(0, 6), id.toString().trim(), path);
    }
    const tree = await this.git('write-tree');
    await this.git('reset', '--quiet');
    return git(this.root, [...PLAIN_DIFF, 'HEAD', tree.trim()]);
  }

  /** The tracked files, less links and submodules. */
  async plainFiles(): Promise<string[]> {
    const entries = records(await git(this.root, ['ls-files', '-z', '--stage']));
    return entries.flatMap((entry) => (entry.startsWith('100') ? entry.slice(entry.indexOf('\t') + 1) : []));
  }

  read(path: string): Buffer | undefined {
    return readBytes(join(this.root, path));
  }

  write(contents: ReadonlyMap<string, string>): Promise<void> {
    return this.#writing(async () => {
      for (const [path, content] of contents) writeFileSync(join(this.root, path), content);
    });
  }

  async git(...args: string[]): Promise<string> {
    return (await git(this.root, args)).toString();
  }

  /** Says that tests have run, and may have compiled what is on disk. */
  noteRun(): void {
    this.#compiledAsOfMs = this.#lastWriteMs;
  }

  /** Python trusts its bytecode while a source keeps its size and its time, to the second. */
  async #writing<Value>(write: () => Promise<Value>): Promise<Value> {
    const wait = (Math.floor(this.#compiledAsOfMs / 1000) + 1.02) * 1000 - Date.now();
    if (wait > 0) await setTimeout(wait);
    const value = await write();
    this.#lastWriteMs = Date.now();
    return value;
  }

  remove(): void {
    rmSync(this.#home, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** An audit that was killed could not remove its copy. */
function removeAbandoned(temporary: string): void {
  for (const name of readdirSync(temporary)) {
    const pid = new RegExp(`^${PREFIX}(\\d+)-\\w{6}$`).exec(name)?.[1];
    if (!pid || isRunning(Number(pid))) continue;
    try {
      rmSync(join(temporary, name), { recursive: true, force: true });
    } catch {
      // It is another user's.
    }
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
