export const EXIT = {
  done: 0,
  /** Tests failed; outside `run`, git or the store did. */
  failed: 1,
  badInput: 2,
  noCommand: 3,
  /** A failure got a `--fail-on` verdict, or `audit` found a miss. */
  finding: 4,
  interrupted: 130,
} as const;

const EXIT_BY_CODE = {
  usage: EXIT.badInput,
  bad_config: EXIT.badInput,
  bad_report: EXIT.badInput,
  no_repository: EXIT.badInput,
  no_trained_model: EXIT.badInput,
  path_not_allowed: EXIT.badInput,
  timeout: EXIT.failed,
  no_runner: EXIT.noCommand,
  git_failed: EXIT.failed,
  store_failed: EXIT.failed,
  host_failed: EXIT.failed,
  audit_failed: EXIT.failed,
  interrupted: EXIT.interrupted,
} as const;

export type ErrorCode = keyof typeof EXIT_BY_CODE;

/** A failure that the user can act on. The message names the value at fault, the cause and the next step. */
export class ThresherError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }

  get exitCode(): number {
    return EXIT_BY_CODE[this.code];
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The message as part of a longer sentence. */
export function clauseOf(error: unknown): string {
  return messageOf(error).replace(/\.$/, '');
}
