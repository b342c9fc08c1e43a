import { type Command, Option } from 'commander';
import { probePath } from '../../system/bundle.ts';
import { print, tell, warn } from '../terminal.ts';
import { tellVerdicts } from '../verdicts.ts';
import { inWorkspace } from '../workspace.ts';

const EXAMPLES = `
Example:
  THRESHER_TEST_OPTIMIZATION=1 PYTHONPATH="$(thresher plugin path)" pytest -p thresher_plugin`;

export function registerPlugin(program: Command): void {
  const plugin = program
    .command('plugin')
    .description('Select and quarantine inside your own pytest, Jest or Vitest command')
    .addHelpText('after', EXAMPLES);
  plugin
    .command('path')
    .description('Print the folder that holds the plugins')
    .addHelpText('after', EXAMPLES)
    .action(() => print(probePath('plugins')));

  // Only the plugins of the same release call these two.
  const internal = (name: string): Command =>
    plugin
      .command(`${name} <runner> <folder> [args...]`, { hidden: true })
      .addOption(new Option('--variant <name>').env('THRESHER_VARIANT'));
  internal('plan').action(async (runner: string, folder: string, args: string[], options: object) => {
    const notes = await inWorkspace(async (workspace) =>
      (await import('../../operations/plugin.ts')).planForPlugin(
        { ...options, runner, folder, args },
        workspace,
      ),
    );
    for (const note of notes) tell(note);
  });
  internal('record').action(async (runner: string, folder: string, args: string[], options: object) => {
    const recording = await inWorkspace(async (workspace) =>
      (await import('../../operations/plugin.ts')).recordForPlugin(
        { ...options, runner, folder, args },
        workspace,
      ),
    );
    if (!recording) return;
    warn(recording.warnings);
    tellVerdicts(recording);
    if (!recording.excused) return;
    tell('Every failure is the known one of a test in quarantine, and is excused.', 'yellow');
    print('excused');
  });
}
