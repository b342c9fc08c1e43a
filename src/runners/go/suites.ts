import { isBuilt, isTestFile } from '../../languages/go/conditions.ts';
import { go } from '../../languages/go/index.ts';
import { addTo } from '../../model/collections.ts';
import { messageOf } from '../../model/errors.ts';
import { ancestorsOf, isInside, parentOf, pathWithin, resolveFrom } from '../../model/paths.ts';
import type { Suite } from '../../model/suite.ts';
import { type Place, placesOf } from '../places.ts';
import type { Discovery } from '../runner.ts';
import { type GoDetails, parseArguments } from './details.ts';
import { type Modules, modulesAround } from './modules.ts';
import { askToolchain } from './toolchain.ts';

/** `./...` enters none of these. */
const PASSED_OVER = /(?:^|\/)(?:[_.][^/]*|testdata|vendor|node_modules)\//;

/** Each module with a test is a suite. */
export async function findSuites(discovery: Discovery, markers: readonly string[]): Promise<Suite[]> {
  const folders = new Set(markers.map(parentOf));
  const filesOf = new Map<string | undefined, string[]>();
  for (const path of discovery.checkout.files.keys()) {
    if (!go.owns(path) || discovery.tree().realPath(parentOf(path)) !== parentOf(path)) continue;
    const dir = ancestorsOf(path).find((folder) => folders.has(folder));
    if (!PASSED_OVER.test(pathWithin(dir ?? '', path))) addTo(filesOf, dir, path);
  }
  const tested = [...folders].filter(
    (dir) => !PASSED_OVER.test(`${dir}/`) && filesOf.get(dir)?.some(isTestFile),
  );
  const suites = await Promise.all(
    placesOf(discovery, 'go', tested).map((place) => toSuite(discovery, place, filesOf.get(place.dir) ?? [])),
  );
  return suites.filter(({ doubt, groups }) => doubt !== undefined || groups.length > 0);
}

async function toSuite(discovery: Discovery, place: Place, files: readonly string[]): Promise<Suite> {
  const { dir, argv = ['go', 'test'] } = place;
  const program = argv.slice(0, Math.max(argv.indexOf('test'), 0));
  const given = parseArguments(argv.slice(program.length + 1));
  const packagesAt = program.length + 1 + given.patternsAt;
  const command = argv.toSpliced(packagesAt, given.patterns.length);
  const patterns = given.patterns.length > 0 ? given.patterns : ['./...'];
  const details: GoDetails = {
    program,
    patterns,
    packagesAt,
    module: '',
    version: '',
    defaultFlags: [],
    tests: {},
  };
  const suite: Suite = {
    runner: 'go',
    language: 'go',
    dir,
    command,
    env: place.env,
    groups: [],
    configFiles: [],
    toolPackages: [],
    details,
  };
  const whole = (doubt: string): Suite => ({ ...suite, doubt, groups: groupsOf(files.filter(isTestFile)) });
  if (program.length === 0)
    return {
      ...suite,
      unavailable: 'its command is no `go test`. For any other, use name = "command" in the [[runner]] table',
    };
  if (patterns.some((pattern) => !pattern.startsWith('.')))
    return whole('its command names packages by import path, not by folder');

  let around: Modules;
  try {
    around = modulesAround(discovery.checkout, dir, (place.env.GOWORK ?? process.env.GOWORK) !== 'off');
  } catch (error) {
    return whole(messageOf(error));
  }
  const { modules, isOutsideWorkspace } = around;
  details.module = modules[0]?.name ?? '';
  if (isOutsideWorkspace) suite.env = { ...suite.env, GOWORK: 'off' };
  const words = [...command.slice(program.length + 1), ...discovery.args];
  const toolchain = await askToolchain(discovery, { ...place, env: suite.env }, program, words);
  if (typeof toolchain === 'string') return whole(toolchain);
  const { version, defaultFlags, tags } = toolchain;
  Object.assign(details, { version, defaultFlags });

  const holding = new Set(tags);
  const sources = files.filter(
    (path) =>
      patterns.some((pattern) => covers(dir, pattern, parentOf(path))) &&
      isBuilt(path, undefined, holding) &&
      isBuilt(path, discovery.sources.outline(go, path)?.unit?.condition, holding),
  );
  const tests: string[] = [];
  for (const path of sources.filter(isTestFile)) {
    const names = discovery.sources.outline(go, path)?.unit?.tests;
    // A file that does not parse may hold any test.
    if (names === undefined || names.length > 0) tests.push(path);
    if (names?.length) details.tests[path] = names;
  }
  return { ...suite, groups: groupsOf(tests), build: { sources, modules, tags } };
}

function groupsOf(tests: string[]): Suite['groups'] {
  return tests.length > 0 ? [{ tests, setupFiles: [], imports: { roots: [] } }] : [];
}

function covers(dir: string, pattern: string, folder: string): boolean {
  const named = resolveFrom(dir, pattern.replace(/\/\.\.\.$/, ''));
  return named !== undefined && (pattern.endsWith('/...') ? isInside(folder, named) : folder === named);
}
