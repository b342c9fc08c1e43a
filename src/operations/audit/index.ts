import type { Workspace } from '../workspace.ts';
import type { CommitReport } from './commit-report.ts';
import { auditCommits, type CommitRequest } from './commits.ts';
import type { FaultReport } from './fault-report.ts';
import { auditFaults, type FaultRequest } from './faults.ts';
import { inLab, type LabRequest } from './lab.ts';

/** With `commits`, those are replayed and no fault is planted. */
export type AuditRequest = LabRequest & FaultRequest & Partial<CommitRequest>;

export function audit(request: AuditRequest, workspace: Workspace): Promise<FaultReport | CommitReport> {
  const { commits } = request;
  return inLab<FaultReport | CommitReport>(request, workspace, (lab) =>
    commits === undefined ? auditFaults(lab, request) : auditCommits(lab, { ...request, commits }),
  );
}
