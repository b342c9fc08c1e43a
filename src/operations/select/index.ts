import { groupBy, sumOf } from '../../model/collections.ts';
import { type Order, shardLabel } from '../../model/schedule.ts';
import {
  type Cause,
  countSkippedTests,
  type Evidence,
  functionOf,
  type Selection,
} from '../../model/selection.ts';
import { suiteLabel } from '../../model/suite.ts';
import type { Past } from '../../model/track-record.ts';
import { toSeconds } from '../../model/wording.ts';
import type { Lot } from '../../risk/lots.ts';
import { type Ranked, rank, reasonForRank } from '../../risk/rank.ts';
import { suggestShards } from '../../risk/shards.ts';
import { remember } from '../schedule/basis.ts';
import { makeSchedule, type Schedule } from '../schedule/index.ts';
import type { ScheduleRequest } from '../schedule/request.ts';
import { shadowOf } from '../schedule/shadow.ts';
import { fromRoot, type Workspace } from '../workspace.ts';
import { checkRunnable } from './plan.ts';
import { scriptFor } from './script.ts';
import { goSkipPattern, skipList } from './skip-list.ts';

export interface SelectRequest extends ScheduleRequest {
  /** Milliseconds of test time for each shard, for the suggestion. */
  targetTime?: number;
  /** The folder that the command has the runners write JUnit XML to, as far as they can be told so. */
  junitDir?: string;
  /** The command is for another machine, so the runners need not be installed here. */
  runsElsewhere?: boolean;
  /** Also give what to leave out, in this form. */
  format?: 'script' | 'skip' | 'go-skip';
}

/** Without a `name`, the whole file runs. */
export interface SelectedTest {
  file: string;
  name?: string;
  rank: number;
  score: number;
  /** Why it has that score. */
  rank_reason: string;
  evidence: Evidence;
  /** Why it is selected. */
  reason: string;
  /** Why no trace could decide. */
  untraced?: string;
  runner: string;
}

export interface SelectionReport {
  mode: 'full' | 'selective';
  reason: string;
  order: Order;
  tests: SelectedTest[];
  /** Of the tests alone, without the runners' start. */
  estimated_s: number;
  /** What the skipped tests took when they last ran; null where none of them ever did. */
  time_saved_s: number | null;
  /** How many of the files and test functions have no recorded duration, and were given that of others. */
  guessed_durations: number;
  /** A POSIX shell script, to be run from the folder that thresher was started in. */
  command: string;
  /** Those that the change cannot affect. */
  skipped: { file: string; reason: string }[];
  /** How many such tests there are in the other files. */
  skipped_tests: number;
  /** A suite that runs `whole` may hold tests that are not listed. */
  suites: { runner: string; dir: string; selected: number; total: number; whole: string | null }[];
  /** Each of `left_out_tests` is a test function, a file or a suite. */
  budget: {
    budget_s: number;
    left_out: number;
    left_out_s: number;
    left_out_tests: { file: string; name?: string }[];
  } | null;
  /** These are the tests that a budget left out. */
  rest: boolean;
  shard: { shard: string; dealt_by: 'duration' | 'hash' } | null;
  /** Where every test runs to check a selection: what that would have taken. */
  shadow: { reason: string; estimated_s: number } | null;
  base: string | null;
  changed_files: string[];
  warnings: string[];
}

export interface SelectReport extends SelectionReport {
  /** With a shared plan, this many shards each end within the target, or as soon as the slowest file does. */
  suggested_shards: { count: number; target_s: number; slowest_s: number };
  /** For a `format` other than the script: its lines. */
  skip?: string[];
}

const TARGET_MS = 10 * 60_000;

export async function select(request: SelectRequest, workspace: Workspace): Promise<SelectReport> {
  const { rest, format, targetTime = TARGET_MS } = request;
  const schedule = await makeSchedule(request, workspace, 'select');
  const isList = format === 'skip' || format === 'go-skip';
  if (!request.runsElsewhere && !isList) checkRunnable(schedule);
  // The tests run elsewhere, and `record` compares them.
  if (!rest) remember('shadow', schedule, schedule.request, schedule.shadow);
  const { count, slowestMs } = suggestShards(schedule.whole, schedule.basis.ranking, targetTime);
  return {
    ...reportOf(schedule, request.junitDir),
    suggested_shards: { count, target_s: toSeconds(targetTime), slowest_s: toSeconds(slowestMs) },
    ...(format === 'skip' && { skip: skipList(schedule.selection.suites) }),
    ...(format === 'go-skip' && { skip: [goSkipPattern(schedule.selection.suites, schedule.survey)] }),
  };
}

export function reportOf(schedule: Schedule, junitDir?: string): SelectionReport {
  const { survey, selection, ranked, whole, basis, shadow, request, warnings } = schedule;
  const { mode, reason, suites } = selection;
  const here = fromRoot(survey) ?? '';
  // What an earlier budget kept is not known to be unaffected.
  const spared = schedule.isRest ? [] : whole.suites;
  const budget =
    basis.budgetMs === undefined || request.rest ? null : budgetOf(basis.budgetMs, schedule.leftOut);
  return {
    mode,
    reason,
    order: shadow ? 'path' : (request.order ?? basis.ranking.order),
    tests: testsIn(schedule),
    estimated_s: secondsOf(ranked),
    time_saved_s: schedule.isRest ? null : timeSaved(whole, basis.ranking.past),
    guessed_durations: ranked.filter(({ isGuessed }) => isGuessed).length,
    command: scriptFor(selection, here, budget?.left_out, junitDir),
    skipped: spared.flatMap(({ skipped }) => [...skipped].map(([file, reason]) => ({ file, reason }))),
    skipped_tests: countSkippedTests(spared),
    suites: suites.map(({ suite: { runner, dir }, selected, skipped, whole }) => ({
      runner,
      dir,
      selected: selected.size,
      total: selected.size + skipped.size,
      whole: whole ?? null,
    })),
    budget,
    rest: request.rest === true,
    shard: request.shard
      ? { shard: shardLabel(request.shard), dealt_by: request.plan ? 'duration' : 'hash' }
      : null,
    shadow: shadow
      ? {
          reason: shadow.selection.reason,
          estimated_s: secondsOf(rank(shadowOf(shadow).budgeted, shadow.ranking)),
        }
      : null,
    base: basis.base,
    changed_files: basis.changes.map(({ path }) => path),
    warnings,
  };
}

/** A file that runs whole is one entry, with the rank of its best test. */
function testsIn({ selection, ranked }: Schedule): SelectedTest[] {
  const waiting = new Map(
    selection.suites.map(({ suite, selected, parts }) => {
      const cases = [...parts].map(
        ([file, part]) => [file, groupBy(part.selected, ([name]) => functionOf(name))] as const,
      );
      return [suite, { files: new Map(selected), parts: new Map(cases) }];
    }),
  );
  const entriesOf = ({ suite, file, name = '' }: Ranked): [string | undefined, Cause][] => {
    const own = waiting.get(suite);
    const ofFile = own?.files.get(file);
    own?.files.delete(file);
    return own?.parts.get(file)?.get(name) ?? (ofFile ? [[undefined, ofFile]] : []);
  };
  let rank = 0;
  return ranked.flatMap((unit) =>
    entriesOf(unit).map(([name, { evidence, reason, untraced }]) => ({
      file: unit.file,
      name: name || undefined,
      rank: ++rank,
      score: Number(unit.score.toPrecision(4)),
      rank_reason: reasonForRank(unit),
      evidence,
      reason,
      untraced,
      runner: unit.suite.runner,
    })),
  );
}

function budgetOf(budgetMs: number, leftOut: readonly Lot[]): SelectionReport['budget'] {
  const tests = leftOut.flatMap(({ suite, units }) =>
    units.length > 0 ? units.map(({ file, name }) => ({ file, name })) : [{ file: suiteLabel(suite) }],
  );
  return {
    budget_s: toSeconds(budgetMs),
    left_out: tests.length,
    left_out_s: secondsOf(leftOut),
    left_out_tests: tests,
  };
}

function secondsOf(timed: readonly { ms: number }[]): number {
  return toSeconds(sumOf(timed, ({ ms }) => ms));
}

function timeSaved({ suites }: Selection, { records, fileDurations }: Past): number | null {
  const skipped = suites.flatMap((suite) => [...suite.skipped.keys()]);
  const ofFiles = skipped.flatMap((file) => fileDurations.get(file) ?? records.get(file)?.ms ?? []);
  const ofParts = suites.flatMap(({ parts }) => [...parts.values()].map(({ skippedMs }) => skippedMs));
  // The parts alone would make a large saving look small.
  const saved = ofFiles.length === 0 && skipped.length > 0 ? [] : [...ofFiles, ...ofParts];
  return saved.length > 0 ? toSeconds(saved.reduce((sum, ms) => sum + ms)) : null;
}
