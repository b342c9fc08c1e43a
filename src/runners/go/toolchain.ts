// Asks Go what it builds for. Nothing here loads a module, so nothing can edit a go.mod.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { tagsOfSystem } from '../../languages/go/conditions.ts';
import { messageOf } from '../../model/errors.ts';
import { childOf } from '../../model/paths.ts';
import { readText } from '../../system/files.ts';
import { capture, endingOf } from '../../system/process.ts';
import { splitWords } from '../../system/shell-words.ts';
import { type Place, stampOfProgram } from '../places.ts';
import type { Discovery } from '../runner.ts';
import { minorOf, parseArguments } from './details.ts';

export interface Toolchain {
  version: string;
  defaultFlags: string[];
  tags: string[];
}

const CONTEXT = '{{with context}}{{.GOOS}} {{.GOARCH}} {{.Compiler}} {{join .ToolTags " "}}{{end}}';
const SETTINGS_FOLDERS = [
  process.env.XDG_CONFIG_HOME,
  process.env.APPDATA,
  join(homedir(), '.config'),
  join(homedir(), 'Library/Application Support'),
];

/** A text says why Go cannot be asked. */
export async function askToolchain(
  { checkout, signal, remember }: Discovery,
  { dir, env }: Place,
  program: readonly string[],
  words: readonly string[],
): Promise<Toolchain | string> {
  const cwd = join(checkout.root, dir);
  const stamp = stampOfProgram(program[0] ?? '', cwd);
  if (!stamp) return `\`${program[0]}\` was not found. Install Go, or put it on the PATH`;
  const variables = Object.entries({ ...process.env, ...env }).filter(([name]) =>
    /^(?:C?GO|CC$|PATH$)/.test(name),
  );
  const saved = [process.env.GOENV, ...SETTINGS_FOLDERS.map((folder) => folder && join(folder, 'go', 'env'))];
  const key = JSON.stringify([
    'go',
    dir,
    stamp,
    program,
    variables,
    saved.map((path) => path && readText(path)),
  ]);
  const go = async (more: Record<string, string>, ...args: string[]): Promise<string> => {
    const answer = await capture({ argv: [...program, ...args], cwd, env: { ...env, ...more }, signal });
    if (answer.status === 0) return answer.stdout.toString();
    throw new Error(`\`go ${args[0]}\` ${endingOf(answer)}: ${answer.stderr.trim().split('\n', 1)[0]}`);
  };
  const ask = async (): Promise<{ value: Toolchain; inputs: string[] }> => {
    const settings = JSON.parse(await go({}, 'env', '-json', 'GOVERSION', 'GOFLAGS', 'CGO_ENABLED'));
    const [system = '', ...others] = splitWords(
      await go({ GO111MODULE: 'off', GOFLAGS: '-e' }, 'list', '-f', CONTEXT, 'unsafe'),
    );
    const releases = Array.from({ length: minorOf(settings.GOVERSION) }, (_, at) => `go1.${at + 1}`);
    const tags = [
      ...tagsOfSystem(system),
      ...others,
      ...releases,
      ...(settings.CGO_ENABLED === '1' ? ['cgo'] : []),
    ];
    const value = { version: settings.GOVERSION, defaultFlags: splitWords(settings.GOFLAGS), tags };
    return { value, inputs: [childOf(dir, 'go.mod'), 'go.work'] };
  };
  try {
    const toolchain = await remember(key, ask, false);
    const { flags } = parseArguments([...toolchain.defaultFlags, ...words]);
    const given = flags.get('tags')?.split(/[ ,]+/) ?? [];
    const checkers = ['race', 'msan', 'asan'].filter((name) => flags.get(name) === 'true');
    return { ...toolchain, tags: [...toolchain.tags, ...given, ...checkers] };
  } catch (error) {
    if (signal.aborted) throw error;
    return messageOf(error);
  }
}
