import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { describeAll, REFERENCE } from '../scripts/reference.ts';
import { cliPath, Project } from './support/project.ts';

const ROOT = join(import.meta.dirname, '..');
const PAGES = ['', 'docs'].flatMap((folder) =>
  readdirSync(join(ROOT, folder)).flatMap((name) => (name.endsWith('.md') ? join(ROOT, folder, name) : [])),
);
const proseOf = (path: string) => readFileSync(path, 'utf8').replace(/```.*?```/gs, '');

test('the reference is what `npm run reference` writes', () => {
  expect(readFileSync(REFERENCE, 'utf8')).toBe(describeAll());
});

test("the README's quickstart runs, and ends as it says", async () => {
  const [, script, ending] = /## Quickstart.*?```sh\n(.*?)```\s+```text\n(.*?)```/s.exec(
    readFileSync(join(ROOT, 'README.md'), 'utf8'),
  );
  const project = new Project();
  project.env.TMPDIR = project.root;
  const installed = `thresher() { "${process.execPath}" "${cliPath()}" "$@"; }; cd "${ROOT}"`;
  const { stdout, stderr } = await project.exec(['sh', '-c', `${installed}\n${script}`]);
  expect(stderr).toMatch(/Every test is selected.*selects 1 of 3 test files.*1 new regression/s);
  expect(stdout).toBe(ending);
});

test('every link leads to a file, and to a heading that it has', () => {
  const anchorsOf = (path: string) =>
    [...proseOf(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const links = PAGES.flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, to, anchor]) => ({
      page,
      target: to ? join(dirname(page), to) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(100);
  expect(
    links.filter(
      ({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)),
    ),
  ).toEqual([]);
});
