// coverage.py's and Istanbul's reports, and a plain list of the files that each test ran.
import * as z from 'zod';
import { addTo, isRecord } from '../../model/collections.ts';
import { messageOf } from '../../model/errors.ts';
import { Refusal } from '../report-error.ts';
import { CoverageReport } from './report.ts';

const numbers = z.array(z.number());
const paths = z.array(z.string());
const COVERAGE_PY = z.record(
  z.string(),
  z.object({
    executed_lines: numbers,
    missing_lines: numbers,
    contexts: z.record(z.string(), paths).optional(),
  }),
);
const ISTANBUL_FILE = z.object({
  statementMap: z.record(z.string(), z.object({ start: z.object({ line: z.number() }) })),
  s: z.record(z.string(), z.number().nullable()),
});
const ISTANBUL = z.record(z.string(), z.union([ISTANBUL_FILE, z.object({ data: ISTANBUL_FILE })]));
const TEST_LIST = z.array(z.object({ id: z.string(), files: paths }));

export function parseCoverageJson(text: string): CoverageReport {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new Refusal(`is broken JSON: ${messageOf(error).slice(0, 120)}. Write it again.`);
  }
  const top = isRecord(json) ? json : { tests: json };
  if (isRecord(top.files)) return fromCoveragePy(read(COVERAGE_PY, top.files));
  if (Array.isArray(top.tests) && !top.tests.some((entry) => typeof entry === 'string'))
    return fromTests(read(TEST_LIST, top.tests).map(({ id, files }) => [id, files]));
  const values = Object.values(top);
  if (values.length > 0 && values.every(Array.isArray))
    return fromTests(Object.entries(read(z.record(z.string(), paths), top)));
  return fromIstanbul(read(ISTANBUL, top.coverageMap ?? top));
}

function read<Value>(shape: z.ZodType<Value>, json: unknown): Value {
  const { data, error } = shape.safeParse(json);
  if (!error) return data;
  const place = error.issues[0]?.path.join('.').slice(0, 120);
  throw new Refusal(
    `is JSON with no lines at "${place}". Give coverage.py's report, Istanbul's coverage-final.json, or a list of tests with their files.`,
  );
}

function fromCoveragePy(files: z.infer<typeof COVERAGE_PY>): CoverageReport {
  const report = new CoverageReport('coverage.py');
  for (const [path, { executed_lines, missing_lines, contexts = {} }] of Object.entries(files)) {
    const lines = report.linesOf(path);
    for (const line of executed_lines) report.note(lines, line, true);
    for (const line of missing_lines) report.note(lines, line, false);
    for (const [line, names] of Object.entries(contexts)) {
      // pytest-cov ends a context with the test's phase.
      const isShared = (name: string): boolean => name === '' || /\|(?:setup|teardown)$/.test(name);
      if (names.some(isShared)) addTo(report.sharedLines, path, Number(line));
      for (const name of names)
        if (name) report.filesOf(name.replace(/\|(?:setup|run|teardown)$/, '')).add(path);
    }
  }
  return report;
}

function fromIstanbul(files: z.infer<typeof ISTANBUL>): CoverageReport {
  const report = new CoverageReport('istanbul');
  for (const [path, file] of Object.entries(files)) {
    const { statementMap, s: hits } = 'data' in file ? file.data : file;
    const lines = report.linesOf(path);
    for (const [id, { start }] of Object.entries(statementMap))
      report.note(lines, start.line, (hits[id] ?? 0) > 0);
  }
  return report;
}

function fromTests(tests: readonly [id: string, files: string[]][]): CoverageReport {
  const report = new CoverageReport('per-test');
  for (const [id, files] of tests) {
    const own = report.filesOf(id);
    for (const path of files.map((file) => file.trim()).filter(Boolean)) {
      own.add(path);
      report.linesOf(path);
    }
  }
  return report;
}
