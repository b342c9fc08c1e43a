import type { Command } from 'commander';
import { addServerOption, interruptibly } from '../workspace.ts';

const EXAMPLES = `
Example:
  claude mcp add thresher -- thresher mcp

docs/agents.md has the set-up for other clients.`;

export function registerMcp(program: Command): void {
  addServerOption(program.command('mcp'))
    .description('Serve coding agents over the Model Context Protocol, on stdin and stdout')
    .addHelpText('after', EXAMPLES)
    .action(() => interruptibly(async ({ signal }) => (await import('../../mcp/serve.ts')).serve(signal)));
}
