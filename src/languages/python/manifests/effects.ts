import type { ManifestEffect, PackageEffect } from '../../../model/manifest.ts';
import { baseName, parentOf } from '../../../model/paths.ts';
import type { ManifestContext, ManifestEdit } from '../../manifests.ts';
import { changedSettings, cleanText, compareEdit, wholeProject, withSettings } from '../../package-edits.ts';
import { emptyGraph, type PackageGraph } from '../../package-graph.ts';
import { changedKeys, keyChanges, type Requirement } from '../../package-keys.ts';
import { type Distributions, findDistributions } from './distributions.ts';
import { declare, environmentEffects, instanceNamed } from './environment.ts';
import { isDevelopmentTool } from './known-packages.ts';
import { isLockfile, lockfileFor, readLockfile, recordsEdges } from './lockfiles.ts';
import {
  essentialRequirements,
  MANIFEST_FORMATS,
  type ManifestFormat,
  projectNameIn,
  VERSION_KEYS,
} from './manifest-rules.ts';
import {
  addViaEdges,
  isConstraintsFile,
  projectDirOf,
  readRequirements,
  requirementsWithIncludes,
} from './requirements-file.ts';

const VERSION_READERS = ['importlib.metadata', 'importlib_metadata', 'pkg_resources'];

type Sides<Value> = readonly [before: Value, after: Value];

export function pythonEffects(edit: ManifestEdit, context: ManifestContext): ManifestEffect[] {
  const { path } = edit;
  const format = MANIFEST_FORMATS.get(baseName(path));
  const isBesideCode = path.endsWith('setup.py') || isLockfile(path) || (format && !/\.ya?ml$/.test(path));
  const dir = isBesideCode ? parentOf(path) : projectDirOf(path, context.checkout);
  return compareEdit(edit, dir, (...texts) => {
    if (texts[0] === texts[1]) return [];
    if (format) return manifestEffects(dir, texts, format, context);
    if (isLockfile(path)) return lockfileEffects(path, texts, context);
    if (path.endsWith('.py')) return wholeProject(dir, 'changed how the project is installed');
    return requirementsEffects(path, dir, texts, context);
  });
}

function lockfileEffects(path: string, texts: Sides<string>, context: ManifestContext): ManifestEffect[] {
  const dir = parentOf(path);
  const graphs = both(texts, (text) => readLockfile(path, text, context.checkout));
  const settings = changedKeys(graphs[0].settings, graphs[1].settings);
  if (settings.length > 0) return changedSettings(dir, settings);
  const distributions = findDistributions(context.sitePackages);
  // What applies only to some systems may rightly be missing.
  const expected = [...graphs[1].instances.values()].filter(({ source }) => !/"markers?":/.test(source));
  const effects = environmentEffects(dir, graphs, distributions);
  return recordsEdges(path) ? effects : widenUnlessInstalled(dir, effects, expected, distributions);
}

function requirementsEffects(
  path: string,
  dir: string,
  texts: Sides<string>,
  context: ManifestContext,
): ManifestEffect[] {
  const { checkout } = context;
  const files = both(texts, (text) => readRequirements(text, dir));
  const graphs = both(files, ({ graph }) => graph);
  const settings = changedKeys(graphs[0].settings, graphs[1].settings);
  if (settings.length > 0) return changedSettings(dir, settings);

  // What was compiled from a `.in` file knows the edges.
  const compiledText = path.endsWith('.in') ? checkout.read(path.replace(/in$/, 'txt')) : undefined;
  const compiled = readRequirements(cleanText(compiledText ?? ''), dir);
  const listed = new Set(graphs.flatMap(({ instances }) => [...instances.keys()]));
  for (const graph of graphs) {
    for (const name of compiled.graph.instances.keys()) if (!listed.has(name)) instanceNamed(graph, name);
    addViaEdges(graph, [...files, compiled]);
  }
  const distributions = findDistributions(context.sitePackages);
  const effects = environmentEffects(dir, graphs, distributions);
  if (files[1].isCompiled || compiled.isCompiled) return effects;
  const expected = isConstraintsFile(path) ? [] : unconditional(requirementsWithIncludes(path, checkout));
  return widenUnlessInstalled(dir, effects, expected, distributions);
}

function manifestEffects(
  dir: string,
  texts: Sides<string>,
  format: ManifestFormat,
  context: ManifestContext,
): ManifestEffect[] {
  const documents = both(texts, format.parse);
  const { settings, packages, declared } = keyChanges(...documents, format.rules(documents));
  const name = projectNameIn(documents[1]);
  const others = settings.filter((key) => name === undefined || !VERSION_KEYS.includes(key));

  const version: PackageEffect[] =
    name !== undefined && others.length < settings.length
      ? [
          {
            kind: 'package',
            dir,
            name,
            importNames: VERSION_READERS,
            role: 'library',
            reason: `changed the version of ${name}`,
          },
        ]
      : [];
  if (packages.size === 0) return withSettings(dir, others, version);

  const locked = lockfileFor(dir, context.checkout);
  const graph: PackageGraph = locked?.graph ?? emptyGraph();
  for (const edited of packages.keys()) {
    instanceNamed(graph, edited);
    if (declared.has(edited)) declare(graph, dir, edited);
  }
  const distributions = findDistributions(context.sitePackages);
  const found = environmentEffects(
    locked ? parentOf(locked.path) : dir,
    [graph, graph],
    distributions,
    packages,
  );
  const expected = unconditional(essentialRequirements(documents[1]));
  const known = locked ? found : widenUnlessInstalled(dir, found, expected, distributions);
  return withSettings(dir, others, withVersion(version, known));
}

/** Without edges in the file, only an environment that holds the project's packages can tell what depends on what. */
function widenUnlessInstalled(
  dir: string,
  effects: PackageEffect[],
  expected: readonly { name: string | undefined }[],
  distributions: Distributions,
): ManifestEffect[] {
  const loadable = effects.find(({ name }) => !isDevelopmentTool(name));
  if (!loadable) return effects;
  const affected = new Set(effects.map(({ name }) => name));
  if (distributions.size === 0) {
    return wholeProject(dir, `${loadable.reason}, and no environment is installed to tell what uses that`);
  }
  const missing = expected.find(
    ({ name }) =>
      name !== undefined && !distributions.has(name) && !affected.has(name) && !isDevelopmentTool(name),
  );
  if (!missing) return effects;
  return wholeProject(
    dir,
    `${loadable.reason}, and ${missing.name} is not installed to tell whether it uses that`,
  );
}

/** Keeps to one effect for the project's own name. */
function withVersion([version]: PackageEffect[], effects: ManifestEffect[]): ManifestEffect[] {
  if (!version) return effects;
  const same = effects.find(
    (effect) => effect.kind === 'package' && effect.name === version.name && effect.dir === version.dir,
  );
  if (same?.kind !== 'package') return [version, ...effects];
  same.importNames &&= [...same.importNames, ...VERSION_READERS];
  return effects;
}

function unconditional(requirements: readonly Requirement[]): Requirement[] {
  return requirements.filter((requirement) => !('marker' in requirement && requirement.marker));
}

function both<From, To>([before, after]: Sides<From>, convert: (side: From) => To): Sides<To> {
  return [convert(before), convert(after)];
}
