import type { Files, Project } from './project.ts';

/** A path with the text to replace and what replaces it, or files to write. */
export type Edit = [path: string, from: string, to: string] | Files;

/** Makes the edit for as long as `use` takes. */
export async function withEdit<Value>(project: Project, files: Files, edit: Edit, use: () => Promise<Value>) {
  if (Array.isArray(edit)) {
    const [path, from, to] = edit;
    const text = files[path] as string;
    if (!text.includes(from)) throw new Error(`${path} does not hold ${from}`);
    project.write({ [path]: text.replace(from, () => to) });
  } else project.write(edit);
  try {
    return await use();
  } finally {
    await project.sh('git checkout -q . && git clean -qfd');
  }
}
