export const FAULT_KINDS = [
  'body',
  'constant',
  'class_attribute',
  'default',
  'decorator',
  'definition',
  'added_import',
  'removed_import',
  'type',
  'import_time',
  'cached',
  'data_file',
  'deleted_file',
  'past_fix',
] as const;

export type FaultKind = (typeof FAULT_KINDS)[number];

/** Replaces the text from `start` to `end`. The result still parses. */
export interface Mutation {
  kind: FaultKind;
  start: number;
  end: number;
  text: string;
  /** A clause: `changes == to !=`. */
  what: string;
}
