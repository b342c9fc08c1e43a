// Reads the JUnit reports that a build has just written.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type TestResult, testId } from '../../model/result.ts';
import { nameOfJavaTest } from '../../reports/junit/dialects.ts';
import { salvageJunit } from '../../reports/junit/read.ts';
import { toResult } from '../../reports/junit/results.ts';
import type { Classes } from './classes.ts';
import type { JvmModule } from './details.ts';

/** Each report with its time, so that those of an earlier run can be told from the new ones. */
export type Reports = Map<string, { module: JvmModule; stamp: string }>;

export function listReports(root: string, modules: readonly JvmModule[]): Reports {
  const reports: Reports = new Map();
  for (const module of modules) {
    const folder = module.reportsDir === undefined ? undefined : join(root, module.reportsDir);
    if (!folder || !existsSync(folder)) continue;
    for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
      const path = join(folder, name);
      if (/(?:^|[\\/])TEST-[^\\/]*\.xml$/.test(name))
        reports.set(path, { module, stamp: `${statSync(path).ctimeMs}` });
    }
  }
  return reports;
}

export async function readResults(
  before: Reports,
  after: Reports,
  classes: Classes,
): Promise<{ results: TestResult[]; damage?: string }> {
  const results: TestResult[] = [];
  let damage: string | undefined;
  for (const [path, { module, stamp }] of after) {
    if (before.get(path)?.stamp === stamp) continue;
    const report = await salvageJunit('', path);
    damage ??= report.problem;
    for (const testCase of [...report.cases, ...report.suiteErrors]) {
      // With display names, only the report's own name tells the class. A suite's cases may be of a library's classes.
      const names = [
        testCase.classname,
        testCase.suite?.name ?? '',
        /TEST-([^\\/]*)\.xml$/.exec(path)?.[1] ?? '',
      ];
      const file = names.map((name) => classes.testFileOf(name, module)).find(Boolean);
      const result = toResult(testCase);
      results.push(file ? { ...result, id: testId(file, nameOfJavaTest(testCase, file)), file } : result);
    }
  }
  return { results, damage };
}
