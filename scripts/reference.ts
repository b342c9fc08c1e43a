// Writes docs/reference.md from the commands, the config's schema and the routes. A test fails where the two differ.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, type Option } from 'commander';
import * as z from 'zod';
import { COMMANDS } from '../src/cli/commands/index.ts';
import { schemaFor } from '../src/config/parse.ts';
import { RUNNERS } from '../src/runners/index.ts';
import { PROJECT } from '../src/server/route.ts';
import { ROUTES } from '../src/server/routes/index.ts';

type Schema = z.core.JSONSchema.JSONSchema;

export const REFERENCE = join(import.meta.dirname, '..', 'docs', 'reference.md');

export function describeAll(): string {
  const sections = [
    '# Reference',
    '`npm run reference` writes this page from the code.',
    '## Commands',
    ...commandSections(),
    '## Config',
    'What the keys mean is in [Configuration](configuration.md).',
    table(
      ['Key', 'Value', 'Default, if not empty'],
      keysOf(z.toJSONSchema(schemaFor(RUNNERS.map(({ name }) => name)), { io: 'input' })),
    ),
    '## Routes',
    `\`…\` stands for \`${PROJECT}\`. A server's \`/openapi.json\` has every field, and the calls under \`…/store\`.`,
    table(['Route', 'Access', 'What it does'], routeRows()),
  ];
  return `${sections.join('\n\n')}\n`;
}

/** An option that several commands share is described once. */
function commandSections(): string[] {
  const program = new Command('thresher');
  for (const register of COMMANDS) register(program);
  const help = program.createHelp();
  const below = (command: Command): Command[] =>
    help.visibleCommands(command).flatMap((own) => (own.name() === 'help' ? [] : [own, ...below(own)]));
  const commands = below(program);
  const rowOf = (option: Option): string[] => [`\`${option.flags}\``, help.optionDescription(option)];
  const optionsOf = (command: Command): Option[] => command.options.filter(({ hidden }) => !hidden);
  const rows = commands.flatMap(optionsOf).map((option) => rowOf(option).join('\n'));
  const shared = new Map<string, string>();
  for (const row of rows) {
    const [flags = ''] = row.split('\n');
    if (!shared.has(flags) && rows.filter((other) => other === row).length > 2) shared.set(flags, row);
  }
  const isShared = (option: Option): boolean => [...shared.values()].includes(rowOf(option).join('\n'));
  return [
    table(
      ['Shared option', 'Meaning'],
      [...shared.values()].map((row) => row.split('\n')),
    ),
    ...commands.flatMap((command) => {
      const [common, own] = [
        optionsOf(command).filter(isShared),
        optionsOf(command).filter((option) => !isShared(option)),
      ];
      const takes =
        common.length > 0 ? ` Shared options: ${common.map(({ long }) => `\`${long}\``).join(', ')}.` : '';
      return [
        `### \`${help.commandUsage(command).replace(' [options]', '')}\``,
        `${command.description()}.${takes}`,
        ...(own.length > 0 ? [table(['Option', 'Meaning'], own.map(rowOf))] : []),
      ];
    }),
  ];
}

function keysOf({ properties = {} }: Schema, prefix = ''): string[][] {
  return Object.entries(properties as Record<string, Schema>).flatMap(([name, schema]) => {
    const items = schema.items as Schema | undefined;
    if (schema.properties) return keysOf(schema, `[${name}] `);
    if (items?.properties) return keysOf(items, `[[${name}]] `);
    const range = schema.type === 'integer' && `${schema.minimum} to ${schema.maximum}`;
    const value =
      schema.enum?.join(', ') ?? (range || (schema.anyOf ? 'a glob or a list of globs' : `${schema.type}`));
    return [
      [
        `\`${prefix}${name}\``,
        value,
        schema.default === undefined ? '' : `\`${JSON.stringify(schema.default)}\``,
      ],
    ];
  });
}

function routeRows(): string[][] {
  return ROUTES.filter(({ path }) => !path.includes('/store/')).map(({ method, path, needs, summary }) => [
    `\`${method} ${path.replace(PROJECT, '…')}\``,
    needs,
    summary,
  ]);
}

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

if (process.argv[1] === import.meta.filename) writeFileSync(REFERENCE, describeAll());
