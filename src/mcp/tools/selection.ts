import { z } from 'zod';
import { groupBy } from '../../model/collections.ts';
import { fileInId, nameInId, testId } from '../../model/result.ts';
import { functionOf } from '../../model/selection.ts';
import { history, type TestHistory } from '../../operations/history/history.ts';
import { explain } from '../../operations/select/explain.ts';
import { type SelectedTest, select } from '../../operations/select/index.ts';
import { digest } from '../../system/files.ts';
import { shellQuote } from '../../system/shell.ts';
import { writeOwnFile } from '../own-files.ts';
import { BASE_REF, type Call, READS, TEXTS, tool } from '../tool.ts';
import { RESULT, toResult } from './history.ts';

const LONGEST_COMMAND = 1500;
const RECENT_RESULTS = 5;

export const selectTests = tool({
  name: 'select_tests',
  title: 'Select tests',
  description:
    "Lists the tests that the change can affect, uncommitted work included, with a reason for each and a shell command that runs them. Runs no test, but loads the runners' configs. Use run_tests to run them too.",
  annotations: READS,
  input: { base_ref: BASE_REF },
  output: {
    mode: z.enum(['full', 'selective']),
    reason: z.string(),
    command: z.string().describe('For a POSIX shell in repo_path'),
    selected_files: z.number(),
    skipped_files: z.number(),
    estimated_s: z.number(),
    changed_files: TEXTS,
    tests: z
      .array(
        z.object({
          file: z.string(),
          names: TEXTS.optional(),
          reason: z.string(),
          untraced: z.string().optional(),
        }),
      )
      .describe('Likeliest to fail first. Without names, the whole file.'),
  },
  async run({ base_ref: base }, call) {
    const { mode, reason, command, tests, skipped, estimated_s, changed_files, warnings } = await select(
      { base },
      call,
    );
    const files = [...groupBy(tests, ({ file }) => file)];
    return {
      mode,
      reason,
      command: shortCommand(command, call),
      selected_files: files.length,
      skipped_files: skipped.length,
      estimated_s,
      changed_files,
      tests: mode === 'full' ? [] : files.map(([file, own]) => ({ file, ...summaryOf(own) })),
      warnings,
      next:
        command === 'true'
          ? 'No test needs to run.'
          : 'Call run_tests, which runs these and judges each failure. Or run `command`.',
    };
  },
});

function summaryOf(tests: readonly SelectedTest[]): { names?: string[]; reason: string; untraced?: string } {
  const names = new Set(tests.flatMap(({ name }) => (name === undefined ? [] : functionOf(name))));
  return {
    names: names.size > 0 ? [...names] : undefined,
    reason: tests[0]?.reason ?? '',
    untraced: tests[0]?.untraced,
  };
}

/** A long command goes in a file, named by its content so that a later call cannot change it. */
function shortCommand(command: string, { repository }: Call): string {
  if (JSON.stringify(command).length <= LONGEST_COMMAND) return command;
  const path = writeOwnFile(repository, `selected-${digest(command).slice(0, 12)}.sh`, `${command}\n`);
  return `sh ${shellQuote(path)}`;
}

export const explainTool = tool({
  name: 'explain',
  title: 'Explain a test',
  description:
    'Says why one test is selected or skipped for the change, and how it has fared lately. Use it when a selection or a verdict surprises you.',
  annotations: READS,
  input: { test_id: z.string().min(1).describe('A test file, or file::name'), base_ref: BASE_REF },
  output: {
    test: z.string(),
    selected: z.boolean(),
    reason: z.string(),
    chain: TEXTS.describe('From the change to the test'),
    untraced: z.string().optional(),
    selected_names: TEXTS.optional(),
    changes: z.array(z.object({ file: z.string(), summary: z.string() })),
    flakes: z.number().optional(),
    recent_results: z.array(RESULT),
  },
  async run({ test_id, base_ref: base }, call) {
    const { file, name, selected, reason, chain, untraced, part, changes } = await explain(
      test_id,
      { base },
      call,
    );
    const own = await ownHistory(call, file, nameInId(test_id, fileInId(test_id)));
    return {
      test: testId(file, name ?? ''),
      selected,
      reason,
      chain,
      untraced,
      selected_names: part?.selected,
      changes,
      flakes: own?.stats?.flakes,
      recent_results: own?.results.map(toResult) ?? [],
      warnings: [],
      next: selected
        ? 'run_tests runs it.'
        : 'run_tests leaves it out. To run it anyway, call triage_failure with it in test_ids.',
    };
  },
});

/** A test that has never run, or a file of many, has none. */
async function ownHistory({ cwd }: Call, file: string, name: string): Promise<TestHistory | undefined> {
  const test = testId(file, name);
  const past = await history({ cwd, test, limit: RECENT_RESULTS }).catch(() => undefined);
  if (!past || !('results' in past)) return undefined;
  // `history` also takes a part of an ID, so it may have found another test with a longer name.
  const isOwn = past.test === test || ['::', '[', ' ['].some((mark) => past.test.startsWith(test + mark));
  return isOwn ? past : undefined;
}
