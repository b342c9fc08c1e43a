// Lays the tracer over the packages under test and those of the repository that they import.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { orProblem } from '../../languages/brace-tokens.ts';
import { FileTree } from '../../languages/file-tree.ts';
import { isTestFile } from '../../languages/go/conditions.ts';
import { go } from '../../languages/go/index.ts';
import { isStandard, mayConnect } from '../../languages/go/library.ts';
import { OWN_PACKAGE } from '../../languages/go/outline.ts';
import { GoResolver } from '../../languages/go/resolver.ts';
import { addTo, unique } from '../../model/collections.ts';
import { childOf, isInside, parentOf } from '../../model/paths.ts';
import type { Suite } from '../../model/suite.ts';
import type { Input } from '../../model/trace.ts';
import { probePath } from '../../system/bundle.ts';
import { digest } from '../../system/files.ts';
import type { RunRequest, Tracing } from '../runner.ts';
import { detailsOf, flagsOf, minorOf } from './details.ts';
import { type Marks, marksOf, type Source, withMarks } from './instrument.ts';

export interface Overlay {
  flags: string[];
  env: Record<string, string>;
  /** Where the probes write. */
  logs: string;
  files: Map<string, { routines: string[]; inputs: Input[] }>;
}

/** Coverage reads the files on disk, and each of the others would undo ours. */
const CLASHES = /^(?:cover\w*|overlay|toolexec|exec|fuzz|c)$/;

/** Undefined where the tests cannot be traced. */
export function layOverlay(
  suite: Suite,
  request: RunRequest,
  tracing: Tracing,
  tests: readonly string[],
): Overlay | undefined {
  const flags = flagsOf(suite, request.args);
  const ldflags = flags.get('ldflags') ?? '';
  // `-ldflags=pattern=…` holds for some packages only, and ours would replace it.
  const hasPattern = /^[^-]/.test(ldflags);
  if (!suite.build || hasPattern || [...flags.keys()].some((name) => CLASHES.test(name))) return undefined;
  const detectsRaces = flags.get('race') === 'true';
  const reached = reach(suite, request, tests);
  const packages = markPackages(reached.packages, tracing, detectsRaces);
  if (!packages) return undefined;

  const folder = join(tracing.folder, 'go');
  const logs = join(folder, 'logs');
  mkdirSync(logs, { recursive: true });
  const replacements: Record<string, string> = {};
  const lay = (path: string, text: string): void => {
    const copy = join(folder, `${Object.keys(replacements).length}.go`);
    writeFileSync(copy, text);
    replacements[join(request.root, path)] = copy;
  };
  const probe = readFileSync(probePath('go/probe.go'), 'utf8').replace(
    'thresherDetectsRaces = false',
    `thresherDetectsRaces = ${detectsRaces}`,
  );
  const files: Overlay['files'] = new Map();
  for (const [dir, sources] of packages) {
    for (const { path, text, marks } of sources) {
      lay(path, withMarks(text, marks));
      files.set(path, { routines: marks.routines, inputs: reached.inputs.get(path) ?? [] });
    }
    // Its name sorts first, so that it starts before the package's own variables are set. The last 0
    // keeps a package named `x_linux` from reading as a build constraint.
    for (const name of unique(sources.map(({ marks }) => marks.packageName))) {
      const isForTests = sources.every(({ path, marks }) => marks.packageName !== name || isTestFile(path));
      lay(
        childOf(dir, `0-thresher-${name}0${isForTests ? '_test' : ''}.go`),
        probe.replace(/^package probe$/m, `package ${name}`),
      );
    }
  }
  const overlay = join(folder, 'overlay.json');
  writeFileSync(overlay, JSON.stringify({ Replace: replacements }));
  // From Go 1.23 on, the linker must be told to allow the probe's hook.
  const checksLinks = minorOf(detailsOf(suite).version) >= 23;
  const linking = `${ldflags} -checklinkname=0`.trim();
  return {
    flags: [`-overlay=${overlay}`, ...(checksLinks ? [`-ldflags=${linking}`] : [])],
    env: { THRESHER_GO_LOGS: logs },
    logs,
    files,
  };
}

/** Undefined where a file does not parse. Only packages that have changed since an earlier run are parsed. */
function markPackages(
  packages: ReadonlyMap<string, Source[]>,
  tracing: Tracing,
  detectsRaces: boolean,
): Map<string, (Source & { marks: Marks })[]> | undefined {
  const cache = tracing.cache<Marks[]>('go-marks');
  const mark = (sources: readonly Source[]): (Source & { marks: Marks })[] => {
    const key = digest(JSON.stringify([detectsRaces, sources.map(({ path, text }) => [path, digest(text)])]));
    const known = cache.get(key);
    const marks = known ?? marksOf(sources, detectsRaces);
    if (!known) cache.set(key, marks);
    return sources.map((source, at) => ({ ...source, marks: marks[at] as Marks }));
  };
  const marked = orProblem(
    () => new Map([...packages].map(([dir, sources]) => [dir, mark(sources)])),
    () => undefined,
  );
  cache.save();
  return marked;
}

/** The files to trace, by folder, and what each depends on that no probe sees. */
function reach(
  { build }: Suite,
  { checkout, sources }: RunRequest,
  tests: readonly string[],
): { packages: Map<string, Source[]>; inputs: Map<string, Input[]> } {
  const resolver = new GoResolver(FileTree.of(checkout), build, sources.outlinesOf(go));
  const vendor = build?.modules.find(({ name }) => name === '')?.dir;
  const packages = new Map<string, Source[]>();
  const inputs = new Map<string, Input[]>();
  const folders = new Set(
    tests.flatMap((test) => resolver.resolve(test, { specifier: OWN_PACKAGE }).folders ?? []),
  );
  for (const folder of folders) {
    for (const path of vendor !== undefined && isInside(folder, vendor) ? [] : resolver.modulesIn(folder)) {
      addTo(packages, parentOf(path), { path, text: checkout.read(path) ?? '' });
      for (const entry of sources.outline(go, path)?.imports ?? []) {
        const { folders: next = [], packages: others = [], embedded } = resolver.resolve(path, entry);
        for (const one of next) folders.add(one);
        const used = embedded
          ? inputsOfEmbedding(path, entry.specifier, embedded)
          : others.flatMap(inputsOfPackage);
        for (const input of used) addTo(inputs, path, input);
      }
    }
  }
  return { packages, inputs };
}

function inputsOfEmbedding(path: string, pattern: string, embedded: readonly string[]): Input[] {
  const isOneFile = embedded[0] === childOf(parentOf(path), pattern);
  // A new file may fit the pattern: beside one that does, or beside the source if the pattern starts with a wildcard.
  const neighbours = /^[^/]*[*?[]/.test(pattern) ? [path, ...embedded] : embedded;
  const folders = isOneFile ? [] : unique(neighbours.map(parentOf));
  return [
    ...embedded.map((file): Input => ['read', file, '']),
    ...folders.map((folder): Input => ['list', folder, '']),
  ];
}

function inputsOfPackage(path: string): Input[] {
  if (path === 'C') return [['native', '', 'cgo']];
  const used: Input[] = isStandard(path) ? [] : [['package', '', path]];
  return mayConnect(path) ? [...used, ['network', '', '']] : used;
}
