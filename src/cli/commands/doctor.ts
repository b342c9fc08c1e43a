import type { Command } from 'commander';
import { suiteLabel } from '../../model/suite.ts';
import { counted, grouped } from '../../model/wording.ts';
import type { Diagnosis } from '../../operations/doctor.ts';
import type { SurveyRequest } from '../../operations/survey.ts';
import { inert, paint, print, printJson } from '../terminal.ts';
import { addChangeOptions, inWorkspace } from '../workspace.ts';

const MOST_LISTED = 8;

export function registerDoctor(program: Command): void {
  addChangeOptions(program.command('doctor'))
    .description('Show what was detected, what is missing, and what keeps selections wide')
    .option('--json', 'print everything as JSON')
    .addHelpText('after', '\nExample:\n  thresher doctor')
    .action(async ({ json, ...request }: SurveyRequest & { json?: boolean }) => {
      const diagnosis = await inWorkspace(async (workspace) => {
        const { doctor } = await import('../../operations/doctor.ts');
        return doctor(request, workspace);
      });
      if (json) printJson(diagnosis);
      else print(...linesOf(diagnosis).slice(1));
    });
}

function linesOf(diagnosis: Diagnosis): string[] {
  const { repo, base, config, store, suites, problems, full_run_files, blind_spots, suggestions } = diagnosis;
  return [
    ...section(repo, [
      `base    ${base ? `${base.ref} (${base.commit.slice(0, 10)})` : 'none'}`,
      `config  ${config ?? 'none'}`,
      `store   ${store}`,
    ]),
    ...section(
      'Suites',
      suites.flatMap((suite) => [
        `${suiteLabel(suite)}: ${counted(suite.test_files, 'test file')}, run by \`${suite.command}\``,
        ...suite.skipped_steps.map((step) => `  without this step of the test script: ${step}`),
      ]),
    ),
    ...section('Problems', problems.length > 0 ? problems : ['none']),
    ...section(
      'Files that force a full run',
      full_run_files.map(({ file, selects, why }) => `${file} (${why}) selects ${selects}`),
    ),
    ...section(
      'Code that selects its tests on nearly every change',
      blind_spots.map(({ where, why, test_files }) => `${where} ${why}: ${counted(test_files, 'test file')}`),
    ),
    ...suggestions.flatMap(({ when, rule }) => section(`${when}, add to .thresher.toml:`, rule.split('\n'))),
  ];
}

function section(title: string, items: readonly string[]): string[] {
  if (items.length === 0) return [];
  const more =
    items.length > MOST_LISTED ? [`and ${grouped(items.length - MOST_LISTED)} more (see --json)`] : [];
  return [
    '',
    paint('bold', inert(title)),
    ...[...items.slice(0, MOST_LISTED), ...more].map((item) => `  ${inert(item)}`),
  ];
}
