import { ThresherError } from '../model/errors.ts';

/** Why a report is refused, as a clause that follows its name and ends with the next step. */
export class Refusal extends Error {}

/** It is XML of another kind. */
export class NotJunit extends Refusal {}

export function badReport(path: string, clause: string): ThresherError {
  return new ThresherError('bad_report', `${path} ${clause}`);
}
