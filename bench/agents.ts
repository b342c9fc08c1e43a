// Times a warm `select_tests` beside the CLI's `select`, each after an edit, and `risk train` beside `git log --numstat`.
// Usage: tsx bench/agents.ts CHECKOUT FILE_TO_EDIT
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Client } from '../test/toolchains/node_modules/@modelcontextprotocol/client/dist/index.mjs';
import { StdioClientTransport } from '../test/toolchains/node_modules/@modelcontextprotocol/client/dist/stdio.mjs';
import { CLI, printHeader, printRow, race, raceRequests, type Timed, time } from './measure.ts';

const [checkout = '.', file = ''] = process.argv.slice(2);
const [cwd, path] = [resolve(checkout), resolve(checkout, file)];
const original = readFileSync(path, 'utf8');
const thresher = (...args: string[]): ReturnType<typeof time> =>
  time({ argv: [process.execPath, CLI, ...args], cwd });

const client = new Client({ name: 'bench', version: '1' });
const env = { ...(process.env as Record<string, string>), THRESHER_REPO_PATH: cwd };
await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], env }));

// Each round has content that no cache has seen.
const afterAnEdit = (select: Timed) => (): Timed => {
  writeFileSync(
    path,
    `${original}\n${file.endsWith('.py') ? '' : 'export const '}edited = ${Math.random()}\n`,
  );
  return select;
};
const [tool = 0, cli = 0] = await raceRequests(
  15,
  afterAnEdit(async () => {
    const { isError, content } = await client.callTool({ name: 'select_tests', arguments: {} });
    if (isError) throw new Error(JSON.stringify(content));
  }),
  afterAnEdit(async () => thresher('select')),
).finally(() => writeFileSync(path, original));
await client.close();

const [training = 0, log = 0] = race(
  3,
  () => thresher('risk', 'train'),
  () => time({ argv: ['git', 'log', '--numstat'], cwd }),
);

printHeader('What', 'ms', 'Its peer, ms', 'Ratio');
printRow('select_tests beside select', tool, cli, (tool / cli).toFixed(2));
printRow('risk train beside git log --numstat', training, log, (training / log).toFixed(2));
