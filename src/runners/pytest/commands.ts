import { unique } from '../../model/collections.ts';
import { ancestorsOf, childOf, isInside, relativeTo } from '../../model/paths.ts';
import { functionOf, type Part } from '../../model/selection.ts';
import { type Suite, testsOf } from '../../model/suite.ts';
import { fitCommandLines } from '../../system/shell.ts';
import { detailsOf } from './details.ts';
import { ignoreOptions, widenToFolders } from './ignore-options.ts';

/** pytest reads these as the start of a test's name or parameters, and has no way to escape them. */
const NODE_ID_SYNTAX = /\[|::/;

export function commands(
  suite: Suite,
  files: readonly string[] | undefined,
  parts: ReadonlyMap<string, Part> = new Map(),
): string[][] {
  const { targets, innerProjectOptions, otherRoots, rootOptions, measuresCoverage } = detailsOf(suite);
  const selected = new Set(files);
  const skipped = files === undefined ? [] : testsOf(suite).filter((test) => !selected.has(test));
  if (files?.length === 0 && !suite.unlistedTests) return [];
  if (files === undefined || skipped.length + parts.size === 0)
    return [[...suite.command, ...innerProjectOptions, ...targets]];

  const command = [...suite.command, ...(measuresCoverage ? ['--cov-fail-under=0'] : [])];
  if (!canName(suite, files)) {
    const fixed = [...command, ...innerProjectOptions, ...targets];
    // A deny-list cannot be dealt over several commands. What does not fit in it runs too.
    const [options = []] = fitCommandLines(fixed, denyOptions(suite, files, skipped));
    return [[...fixed, ...options]];
  }
  const fixed = files.some(liesIn(otherRoots)) ? [...command, ...rootOptions] : command;
  const paths = files.flatMap((file) => {
    const path = relativeTo(suite.dir, file).replace(/^[-@]/, './$&');
    // Parameters are not named: their ids may differ from run to run, and one that is gone is an error.
    const part = parts.get(file);
    const names = file.endsWith('.py') && !part?.isOpen ? part?.selected.keys() : undefined;
    return names ? unique([...names].map((name) => `${path}::${functionOf(name)}`)) : path;
  });
  return fitCommandLines(fixed, paths).map((batch) => [...fixed, ...batch]);
}

function canName(suite: Suite, files: readonly string[]): boolean {
  const { unnameable, sessionFolders } = detailsOf(suite);
  const reached = new Set(files.flatMap(ancestorsOf));
  return (
    !suite.unlistedTests &&
    !files.some(liesIn(unnameable)) &&
    !files.some((file) => NODE_ID_SYNTAX.test(relativeTo(suite.dir, file))) &&
    sessionFolders.every((folder) => reached.has(folder))
  );
}

function denyOptions(suite: Suite, files: readonly string[], skipped: readonly string[]): string[] {
  const { starts, sessionFolders } = detailsOf(suite);
  const kept = [...files, ...sessionFolders.map((folder) => childOf(folder, 'conftest.py'))];
  const paths = widenToFolders(
    skipped,
    kept,
    (folder) => !suite.unlistedTests && !isInside(suite.dir, folder),
  );
  // Without its __init__.py, pytest 7 does not set a package up.
  const droppable = paths.filter((path) => !/(?:^|\/)__init__\.py$/.test(path));
  return ignoreOptions(suite.dir, droppable, starts);
}

function liesIn(places: readonly string[]): (file: string) => boolean {
  const known = new Set(places);
  return (file) => known.has(file) || ancestorsOf(file).some((folder) => known.has(folder));
}
