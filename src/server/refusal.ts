const STATUS_BY_CODE = {
  malformed: 400,
  invalid: 400,
  unknown_field: 400,
  bad_report: 400,
  no_token: 401,
  forbidden: 403,
  not_found: 404,
  unknown_route: 404,
  too_large: 413,
  unsupported_type: 415,
  internal: 500,
  no_admin_token: 503,
  busy: 503,
  store_failed: 503,
} as const;

export type RefusalCode = keyof typeof STATUS_BY_CODE;

export const REFUSAL_CODES = Object.keys(STATUS_BY_CODE) as RefusalCode[];

/** What a request gets in place of an answer. The message names the cause and the next step. */
export class Refusal extends Error {
  readonly code: RefusalCode;

  constructor(code: RefusalCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }

  get status(): (typeof STATUS_BY_CODE)[RefusalCode] {
    return STATUS_BY_CODE[this.code];
  }
}
