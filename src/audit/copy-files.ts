// Copies a working tree with all that is installed in it, so that nothing in the copy leads back.

import { isUtf8 } from 'node:buffer';
import * as fs from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { toRepositoryPath } from '../checkout/checkout.ts';
import { childOf } from '../model/paths.ts';
import { escapeRegExp } from '../model/patterns.ts';

/** Where a virtualenv writes down its own place, and that of an editable install. */
const NAMES_ITS_PLACE = /\/(?:bin|Scripts)\/[^/]+$|\.(?:pth|egg-link)$|\/__editable__[^/]*\.py$/;

/** A function that turns each mention of the folder `from` in a text into one of `to`. */
export function createRelocator(from: string, to: string): (text: string) => string {
  const mention = new RegExp(`(?<![\\w.-])${escapeRegExp(from)}(?![\\w.-])`, 'g');
  return (text) => text.replace(mention, () => to);
}

/** Returns the folders of the virtualenvs that it met. */
export async function copyFiles(
  from: string,
  to: string,
  onFolder: (copied: number) => void,
): Promise<string[]> {
  const relocate = createRelocator(from, to);
  const virtualenvs: string[] = [];
  let copied = 0;

  const copyFolder = async (folder: string, isInstalled: boolean): Promise<void> => {
    onFolder(copied);
    const entries = await readdir(join(from, folder), { withFileTypes: true }).catch(passOverForbidden);
    const isVirtualenv = entries?.some(({ name }) => name === 'pyvenv.cfg') === true;
    if (isVirtualenv) virtualenvs.push(folder);
    fs.mkdirSync(join(to, folder), { recursive: true });
    for (const entry of entries ?? []) {
      // pytest's bytecode holds the path that it was made at.
      if (entry.name === '.git' || (entry.name === '__pycache__' && !isInstalled)) continue;
      const path = childOf(folder, entry.name);
      const [source, target] = [join(from, path), join(to, path)];
      if (entry.isDirectory()) await copyFolder(path, isInstalled || isVirtualenv);
      else if (entry.isSymbolicLink()) fs.symlinkSync(linkInCopy(source, from, to), target);
      else if (entry.isFile())
        copyFile(source, target, isInstalled && NAMES_ITS_PLACE.test(path) ? relocate : undefined);
      copied++;
    }
  };
  await copyFolder('', false);
  return virtualenvs;
}

function copyFile(source: string, target: string, edit?: (text: string) => string): void {
  try {
    fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
    // Build tools and bytecode go by the time.
    const { atimeMs, mtimeMs } = fs.statSync(source);
    fs.utimesSync(target, atimeMs / 1000, mtimeMs / 1000);
    const content = edit && fs.readFileSync(target);
    if (edit && content && isUtf8(content)) fs.writeFileSync(target, edit(content.toString()));
  } catch (error) {
    passOverForbidden(error);
  }
}

/** A link into the repository, even by way of a global folder as `npm link` makes, must lead into the copy. */
function linkInCopy(link: string, from: string, to: string): string {
  const written = fs.readlinkSync(link);
  const direct = resolve(dirname(link), written);
  const inside = toRepositoryPath(from, direct);
  if (inside !== undefined)
    return isAbsolute(written) ? join(to, inside) : relative(dirname(link), direct) || '.';
  const back = fs.existsSync(link) ? toRepositoryPath(from, fs.realpathSync(link)) : undefined;
  return back === undefined ? direct : join(to, back);
}

/** What we cannot read, such as a container's volume, the tests cannot read either. */
function passOverForbidden(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== 'EACCES') throw error;
  return undefined;
}
