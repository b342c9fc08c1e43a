import { unique } from '../../model/collections.ts';
import type { Part } from '../../model/selection.ts';
import type { Suite } from '../../model/suite.ts';
import { detailsOf, type JvmDetails, modulesHolding } from '../java/details.ts';
import { splitProjects } from './projects.ts';

export interface MavenDetails extends JvmDetails {
  /** The test files for which `-Dtest` cannot bring in a class that the POMs leave out. */
  nameable?: string[];
  /** Some POM has replaced Surefire's default excludes. */
  hasExcludes?: boolean;
}

const LONGEST_FILTER = process.platform === 'win32' ? 6000 : 100_000;

export function commands(
  suite: Suite,
  files: readonly string[] | undefined,
  _parts?: ReadonlyMap<string, Part>,
  builds: readonly string[] = [],
): string[][] {
  if (files?.length === 0 && builds.length === 0) return [];
  const { tests, nameable } = detailsOf<MavenDetails>(suite);
  const canName = new Set(nameable);
  const filter = `-Dtest=${unique(files?.flatMap((file) => tests[file]?.classes ?? []) ?? [])}`;
  const isNamed = files?.length && files.every((file) => canName.has(file)) && filter.length < LONGEST_FILTER;
  // The modules that are built on the way hold none of the classes.
  return [
    [
      ...commandFor(suite, files, builds),
      ...(isNamed ? [filter, '-Dsurefire.failIfNoSpecifiedTests=false'] : []),
    ],
  ];
}

/** Builds the modules of these files and those that they need, which may never have been installed. */
export function commandFor(
  suite: Suite,
  files: readonly string[] | undefined,
  builds: readonly string[],
): string[] {
  // A doubt may be about the user's own `-pl`, which ours would clash with.
  if (files === undefined || suite.doubt) return suite.command;
  const details = detailsOf(suite);
  const names = modulesHolding(details, [...files, ...builds]).map(({ name }) => name);
  const isSome =
    details.modules.length > 1 && names.every((name) => name !== undefined && !name.includes(','));
  return [
    // Maven refuses to leave out a module that is not among those asked for.
    ...(isSome ? [...splitProjects(suite.command).others, '-pl', `${names}`, '-am'] : suite.command),
    ...(files.length === 0 ? ['-DskipTests'] : []),
  ];
}
