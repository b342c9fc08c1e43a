import { jsManifests } from '../../src/languages/js/manifests/index.ts';
import { pythonManifests } from '../../src/languages/python/manifests/index.ts';
import { Project } from '../support/project.ts';

const asText = (content) => (typeof content === 'object' ? JSON.stringify(content, null, 2) : content);

/** The effects of an edit, in a checkout that also holds `files`. */
export function effectsOf(path, before, after, { files = {}, sitePackages = [], changed = [] } = {}) {
  const contents = new Map(
    Object.entries({ ...files, [path]: after }).map(([name, content]) => [name, asText(content)]),
  );
  const checkout = { root: '/repository', files: contents, read: (name) => contents.get(name) };
  const manifests = jsManifests.owns(path) ? jsManifests : pythonManifests;
  const edit = { path, before: asText(before), after: asText(after) };
  return manifests.effects(edit, { checkout, sitePackages, changedPaths: new Set([path, ...changed]) });
}

/** One line for each effect: `role dir:name`, or `project dir: reason`. */
export async function summaryOf(...args) {
  return (await effectsOf(...args)).map(({ kind, dir, name, role, reason }) =>
    kind === 'project' ? `project ${dir || '.'}: ${reason}` : `${role} ${dir ? `${dir}:` : ''}${name}`,
  );
}

/** As an editor on Windows may save it. */
export function withBomAndCrlf(content) {
  return `\uFEFF${asText(content).replaceAll('\n', '\r\n')}`;
}

/** A site-packages folder that holds these distributions. */
export function installed(distributions) {
  const site = new Project();
  for (const [name, { needs = [], record = [`${name}/__init__.py`], ...more }] of Object.entries(
    distributions,
  )) {
    const headers = [`Name: ${name}`, ...needs.map((need) => `Requires-Dist: ${need}`)];
    const files = {
      METADATA: `${headers.join('\n')}\n\nRequires-Dist: only-in-the-description\n`,
      RECORD: [...record, `${name}-1.0.dist-info/METADATA`].map((path) => `${path},,\n`).join(''),
      ...more,
    };
    site.write(
      Object.fromEntries(
        Object.entries(files).map(([file, text]) => [`${name}-1.0.dist-info/${file}`, text]),
      ),
    );
  }
  return [site.root];
}
