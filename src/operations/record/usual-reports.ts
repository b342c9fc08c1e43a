import { resolve } from 'node:path';
import { findAnyReports } from '../../reports/find-reports.ts';
import { fromRoot, type Workspace } from '../workspace.ts';

export const USUAL_REPORTS = ['**/junit*.xml', '**/TEST-*.xml'];

/** Those in `folder`, and those with a usual name. A committed file is a sample, and no report of this job. */
export async function findUsualReports(workspace: Workspace, folder: string): Promise<string[]> {
  const { cwd } = workspace;
  const { files, untracked } = await workspace.checkout;
  const isCommitted = (report: string): boolean => {
    const path = fromRoot(workspace, report) ?? '';
    return files.has(path) && !untracked.has(path);
  };
  return [
    ...findAnyReports(folder, ['**/*.xml']).map((report) => resolve(folder, report)),
    ...findAnyReports(cwd, USUAL_REPORTS).filter((report) => !isCommitted(report)),
  ];
}
