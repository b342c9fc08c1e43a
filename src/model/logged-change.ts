/** One change to a repository, with no more of its lines than risk is worked out from. */
export interface LoggedChange {
  commit: string;
  /** Milliseconds. */
  at: number;
  author: string;
  message: string;
  files: LoggedFile[];
}

export interface LoggedFile {
  path: string;
  /** Where it was before, if anywhere. */
  from?: string;
  isGone?: boolean;
  /** Of its new content. */
  blob?: string;
  /** In order. `start` counts the old lines before it. */
  hunks: { start: number; deleted: number; added: number }[];
  /** Conditions, loops and handlers: those on added lines, and those on deleted ones. */
  branchesAdded: number;
  branchesDeleted: number;
}
