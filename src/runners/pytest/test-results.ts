import { sumOf } from '../../model/collections.ts';
import { type Outcome, type TestResult, testId } from '../../model/result.ts';
import type { ProbeEvent, Report } from './events.ts';

interface Attempt {
  id: string;
  file: string;
  reports: Report[];
}

/** What pytest-rerunfailures and pytest-retry call a failure that gets another try. */
const RETRIED = ['rerun', 'retried'];

/** The results of the tests that one process started. */
export function testResults(events: readonly ProbeEvent[]): TestResult[] {
  const attempts: Attempt[] = [];
  const latest = new Map<string, Attempt>();
  for (const event of events) {
    if (event.kind !== 'started' && event.kind !== 'report') continue;
    const id = testId(event.path, event.name);
    let attempt = latest.get(id);
    if (!attempt || (event.kind === 'started' && !awaitsRetry(attempt))) {
      attempt = { id, file: event.path, reports: [] };
      attempts.push(attempt);
      latest.set(id, attempt);
    }
    if (event.kind === 'report') attempt.reports.push(event);
  }
  return attempts.map(toResult);
}

function lastTry(reports: readonly Report[]): Report[] {
  return reports.slice(reports.findLastIndex(({ outcome }) => RETRIED.includes(outcome)) + 1);
}

function awaitsRetry({ reports }: Attempt): boolean {
  const since = lastTry(reports);
  return since.length < reports.length && since.every(({ phase }) => phase === 'teardown');
}

function toResult({ id, file, reports }: Attempt): TestResult {
  const counted = lastTry(reports);
  const retried = reports.find(({ outcome }) => RETRIED.includes(outcome));
  const { outcome, message = retried?.message } = judge(counted);
  const seconds = sumOf(reports, (report) => (report.is_subtest ? 0 : report.seconds));
  return {
    id,
    file,
    outcome,
    durationMs: seconds * 1000,
    ...(message && { message }),
    ...(outcome === 'skipped' && counted.some((report) => report.is_xfail) && { failedAsExpected: true }),
    ...(outcome === 'passed' && counted.length < reports.length && { passedAfterRetry: true }),
  };
}

function judge(reports: readonly Report[]): { outcome: Outcome; message?: string } {
  const failures = reports.filter(({ outcome }) => outcome === 'failed');
  if (failures.length > 0) {
    const outcome = failures.some(({ phase }) => phase === 'call') ? 'failed' : 'errored';
    return { outcome, message: failures.map(({ message }) => message).join('\n\n') };
  }
  const own = reports.filter((report) => !report.is_subtest);
  if (!own.some(({ phase }) => phase === 'teardown')) {
    return { outcome: 'errored', message: 'The test started and never ended.' };
  }
  const skip = own.find(({ outcome }) => outcome === 'skipped');
  if (skip) return { outcome: 'skipped', message: skip.message };
  // With --setup-only the test itself is never called.
  return { outcome: own.some(({ phase }) => phase === 'call') ? 'passed' : 'skipped' };
}
