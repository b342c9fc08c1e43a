import type { Cause, Selection, SuiteSelection } from '../../src/model/selection.ts';
import type { Suite } from '../../src/model/suite.ts';
import { type Past, track } from '../../src/model/track-record.ts';
import type { Ranking } from '../../src/risk/rank.ts';

export const BY_IMPORT: Cause = { evidence: 'import', reason: 'imports it', chain: ['shop.py', 'test'] };

export function suiteOf(tests: string[], more: Partial<Suite> = {}): Suite {
  const groups = tests.length > 0 ? [{ tests, setupFiles: [], imports: { roots: [] } }] : [];
  const blank = { dir: '', command: [], env: {}, configFiles: [], toolPackages: [] };
  return { runner: 'pytest', language: 'python', groups, ...blank, ...more };
}

export function selecting(causes: Record<string, Cause>, more: Partial<SuiteSelection> = {}): Selection {
  const selected = new Map(Object.entries(causes));
  const blank = { parts: new Map(), skipped: new Map(), worth: new Map() };
  return {
    mode: 'selective',
    reason: '',
    suites: [{ suite: suiteOf([...selected.keys()]), selected, ...blank, ...more }],
  };
}

/** For each test: its outcomes, oldest first, as `.` and `F`, and its milliseconds. The runs are a day apart. */
export function ranking(histories: Record<string, [string, number]>, more: Partial<Ranking> = {}): Ranking {
  const past: Past = { records: new Map(), flakes: new Map(), fileDurations: new Map() };
  const days = Math.max(0, ...Object.values(histories).map(([outcomes]) => outcomes.length));
  for (let day = 0; day < days; day++) {
    const results = Object.entries(histories).flatMap(([test, [outcomes, durationMs]]) => {
      const [file, name = 'test'] = test.split('::');
      const outcome = outcomes[day] === 'F' ? ('failed' as const) : ('passed' as const);
      return outcomes[day] ? [{ id: `${file}::${name}`, file, outcome, durationMs }] : [];
    });
    track(past.records, { results, startedAt: new Date(day * 86_400_000), isWhole: () => true });
  }
  return { order: 'risk', past, changedFiles: [], now: (days - 1) * 86_400_000, ...more };
}
