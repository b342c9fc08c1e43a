import { nearestTsconfig } from '../../languages/js/tsconfig.ts';
import { unique } from '../../model/collections.ts';
import { childOf, isInside } from '../../model/paths.ts';
import { askIn, placeProbe, readAnswer, startQuietly, unanswered } from '../js/ask.ts';
import { insideRepository, sortModules } from '../js/modules.ts';
import { withoutOptions } from '../js/options.ts';
import type { Description, Place } from '../js/suites.ts';
import type { Answer } from '../runner.ts';
import type { Listing } from './config.ts';

const CONFIG_NAMES = ['ts', 'js', 'mts', 'mjs', 'cts', 'cjs'].map((ending) => `playwright.config.${ending}`);

export function describe(place: Place): Promise<Answer<Description>> {
  const { checkout } = place.discovery;
  const { root } = checkout;
  const { dir } = place.launch.step;
  const { program, args } = place.start;
  return askIn(async (folder) => {
    const outcome = await startQuietly(place, [
      ...program,
      ...withoutOptions(args, /^--pass-with-no-tests$/, /^--(?:add-)?reporter$/),
      ...['--list', '--pass-with-no-tests', `--reporter=${placeProbe('playwright/list.cjs', folder)}`],
    ]);
    const { projects, errors, shared: paths } = readAnswer<Listing>(folder, outcome);
    if (errors[0] !== undefined) throw unanswered(errors[0]);
    const shared = sortModules(root, paths);
    const testDirs = insideRepository(
      root,
      projects.map(({ testDir }) => testDir),
    );
    const groups = projects.map((project) => ({
      tests: insideRepository(root, project.tests).sort(),
      setupFiles: insideRepository(root, neededBy(project.name, projects)),
      imports: { roots: [] },
    }));
    const configFiles = unique([
      ...shared.files,
      ...CONFIG_NAMES.map((name) => childOf(dir, name)),
      ...testDirs.flatMap((testDir) => nearestTsconfig(checkout, testDir).files),
    ]);
    // Playwright lists a file only while it holds a test, so the answer depends on what these say.
    const candidates = [...checkout.files.keys()].filter(
      (path) => /\.[cm]?[jt]sx?$/.test(path) && testDirs.some((testDir) => isInside(path, testDir)),
    );
    return {
      value: { groups, configFiles, toolPackages: shared.packages, filters: [], projectDirs: [] },
      inputs: [...configFiles, ...candidates],
    };
  });
}

/** The test files of the projects that run before or after this one. */
function neededBy(name: string, projects: Listing['projects']): string[] {
  const names = new Set([name]);
  for (const current of names) {
    for (const other of projects.find((project) => project.name === current)?.needs ?? []) names.add(other);
  }
  return projects.flatMap((project) =>
    project.name !== name && names.has(project.name) ? project.tests : [],
  );
}
