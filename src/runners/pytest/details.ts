import type { Suite } from '../../model/suite.ts';

/** What discovery hands on to `commands` and `run`. */
export interface Details {
  /** The paths in the command that the user configured. */
  targets: string[];
  /** The files and folders that a whole run starts from. */
  starts: string[];
  /** Keeps a whole run out of the projects inside this one. */
  innerProjectOptions: string[];
  /** Files and folders in which a test, if named on the command line, would not run as in a whole run. */
  unnameable: string[];
  /** Folders whose `conftest.py` acts on the session, and so must be loaded. */
  sessionFolders: string[];
  /** Folders in which pytest, given only files from there, would settle on another config or root. */
  otherRoots: string[];
  /** Holds pytest to the suite's own config and root. */
  rootOptions: string[];
  measuresCoverage: boolean;
  inactiveEnvironment: string | undefined;
}

export function detailsOf(suite: Suite): Details {
  return suite.details as Details;
}
