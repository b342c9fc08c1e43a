import { spawnSync } from 'node:child_process';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { median } from '../src/model/collections.ts';

export const CLI = join(import.meta.dirname, '..', 'dist', 'cli.js');

/** The status that the `timeout` program gives. */
export const TIMED_OUT = 124;

export interface Command {
  argv: readonly string[];
  cwd: string;
  env?: Record<string, string | undefined>;
  /** The exit statuses that mean it did its job. */
  statuses?: readonly number[];
  timeoutMs?: number;
}

export interface Timing {
  ms: number;
  status: number;
  stdout: string;
  stderr: string;
}

export function time({
  argv: [program = '', ...args],
  cwd,
  env,
  statuses = [0],
  timeoutMs,
}: Command): Timing {
  const start = performance.now();
  const {
    status: exit,
    stdout,
    stderr,
    error,
  } = spawnSync(program, args, {
    cwd,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    maxBuffer: 1 << 30,
    timeout: timeoutMs,
  });
  const ms = performance.now() - start;
  const status = (error as NodeJS.ErrnoException | undefined)?.code === 'ETIMEDOUT' ? TIMED_OUT : exit;
  if (status === null || !statuses.includes(status))
    throw new Error(`\`${[program, ...args].join(' ')}\` failed in ${cwd}: ${error?.message ?? stderr}`);
  return { ms, status, stdout, stderr };
}

/** The median time of each. They take turns, so that a busy moment costs them all alike. */
export function race(rounds: number, ...contenders: (() => Timing)[]): number[] {
  for (const contender of contenders) contender();
  return raceWarm(rounds, ...contenders);
}

/** The same where the caches are already warm, or a round is too long to spend on that. */
export function raceWarm(rounds: number, ...contenders: (() => Timing)[]): number[] {
  const times = Array.from({ length: rounds }, () => contenders.map((contender) => contender().ms));
  return contenders.map((_, index) => median(times.map((round) => round[index] ?? 0)) ?? Number.NaN);
}

const REPORT_MEMORY = `data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))`;

export function timeWithMemory(args: readonly string[], cwd: string): Timing & { megabytes: number } {
  const timing = time({ argv: [process.execPath, '--import', REPORT_MEMORY, CLI, ...args], cwd });
  return { ...timing, megabytes: Number(timing.stderr.match(/peak (\d+)\s*$/)?.[1]) / 1024 };
}

export function printHeader(...columns: string[]): void {
  console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}\n`);
  printRow(...columns);
  printRow(...columns.map(() => '---'));
}

export function printRow(...cells: (string | number)[]): void {
  const texts = cells.map((cell) =>
    typeof cell === 'number' ? Math.round(cell).toLocaleString('en') : cell,
  );
  console.log(`| ${texts.join(' | ')} |`);
}

const WARM_UP_ROUNDS = 4;

export type Timed = () => Promise<unknown>;

/** `race` for requests. Each contender makes ready for its round, and returns the part that is timed. */
export async function raceRequests(
  rounds: number,
  ...contenders: ((round: number) => Timed | Promise<Timed>)[]
): Promise<number[]> {
  const times = contenders.map((): number[] => []);
  for (let round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      const send = await contender(round);
      const start = performance.now();
      await send();
      if (round >= WARM_UP_ROUNDS) times[index]?.push(performance.now() - start);
    }
  }
  return times.map((own) => median(own) ?? Number.NaN);
}
