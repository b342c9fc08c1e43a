// Runs tests again, within the user's limits, and makes sure that they ran on the same code.
import { readCheckout } from '../../checkout/checkout.ts';
import { messageOf } from '../../model/errors.ts';
import type { Suite } from '../../model/suite.ts';
import { counted } from '../../model/wording.ts';
import { codeId } from '../run-setting.ts';
import type { Survey } from '../survey.ts';
import { keepingReports } from './keep-reports.ts';
import type { TriageOptions } from './options.ts';

export interface RerunSetting extends TriageOptions {
  survey: Survey;
  args: readonly string[];
  /** The reports that the results were read from. */
  reports: readonly string[];
  warnings: string[];
}

const MINUTES = 10;
/** One language's launcher would break the build tools of the others. */
const TAKE_A_PREFIX = ['pytest', 'jest', 'vitest'];

/**
 * No experiment can fail the command: a problem is a warning, and what was found until then stands.
 * @param use gets the survey with a signal that also ends at the time limit
 * @returns false where the code was edited meanwhile, so that nothing that was found holds
 */
export async function experiment(
  rerunning: RerunSetting,
  use: (survey: Survey) => Promise<void>,
): Promise<boolean> {
  const { survey, warnings, rerunTimeoutMinutes: minutes = MINUTES } = rerunning;
  const limit = AbortSignal.timeout(Math.ceil(minutes * 60_000));
  const isEdited = async (): Promise<boolean> =>
    codeId(await readCheckout(survey.repository)) !== codeId(survey.checkout);
  try {
    if (!(await isEdited()))
      await keepingReports(survey, rerunning, warnings, () =>
        use({ ...survey, suites: prefixed(rerunning), signal: AbortSignal.any([survey.signal, limit]) }),
      );
  } catch (error) {
    if (survey.signal.aborted) throw error;
    warnings.push(
      limit.aborted
        ? `The re-runs stopped after ${counted(minutes, 'minute')}. --rerun-timeout-minutes allows more.`
        : `The re-runs stopped: ${messageOf(error)}`,
    );
  }
  if (!(await isEdited())) return true;
  warnings.push('No re-run counts, because a source or a tracked file has changed since the tests began.');
  return false;
}

function prefixed({ survey, rerunPrefix = [] }: RerunSetting): Suite[] {
  return survey.suites.map((suite) =>
    rerunPrefix.length > 0 && TAKE_A_PREFIX.includes(suite.runner)
      ? { ...suite, command: [...rerunPrefix, ...suite.command], unavailable: undefined }
      : suite,
  );
}
