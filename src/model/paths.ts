// Paths inside a repository are relative to its root and use `/` on every system. The root itself is ''.
import { posix } from 'node:path';

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** In lower case and with its dot; '' for `Makefile` and `.env`. */
export function extensionOf(path: string): string {
  const dot = path.lastIndexOf('.');
  return dot > path.lastIndexOf('/') + 1 ? path.slice(dot).toLowerCase() : '';
}

/** Joins a folder and a path that holds no `.` or `..` segment. */
export function childOf(folder: string, name: string): string {
  return folder && name ? `${folder}/${name}` : folder || name;
}

/** Follows a relative path from a folder; undefined where that leaves the repository. */
export function resolveFrom(folder: string, relative: string): string | undefined {
  const path = posix.join(folder || '.', relative).replace(/\/$/, '');
  if (path === '..' || path.startsWith('../')) return undefined;
  return path === '.' ? '' : path;
}

export function relativeTo(folder: string, path: string): string {
  return posix.relative(`/${folder}`, `/${path}`) || '.';
}

/** `relativeTo` for a path that is known to be inside the folder; '' for the folder itself. */
export function pathWithin(folder: string, path: string): string {
  return path.slice(folder ? folder.length + 1 : 0);
}

/** True for the folder itself too. */
export function isInside(path: string, folder: string): boolean {
  return folder === '' || path === folder || (path[folder.length] === '/' && path.startsWith(folder));
}

/** The folders that hold a path, nearest first, ending with the root. */
export function ancestorsOf(path: string): string[] {
  const folders: string[] = [];
  for (let folder = path; folder !== ''; ) {
    folder = parentOf(folder);
    folders.push(folder);
  }
  return folders;
}

/** A path, and then the folders that hold it. */
export function upFrom(path: string): string[] {
  return [path, ...ancestorsOf(path)];
}
