// What every tool call goes through: the repository, its turn, the time limit, progress and the answer's form.
import { stripVTControlCharacters } from 'node:util';
import type { CallToolResult, ServerContext } from '@modelcontextprotocol/server';
import { messageOf, ThresherError } from '../model/errors.ts';
import { duration } from '../model/wording.ts';
import { openWorkspace, type Workspace } from '../operations/workspace.ts';
import { readEnd } from '../system/files.ts';
import { divertOutput } from '../system/output.ts';
import { cutToSize } from './cut.ts';
import { writeOwnFile } from './own-files.ts';
import { type Place, placeOf } from './places.ts';
import { startProgress } from './progress.ts';
import { RUNS_TESTS, type Tool } from './tool.ts';

type Input = Record<string, unknown> & { repo_path?: string };

const TIMEOUT_VARIABLE = 'THRESHER_SUBPROCESS_TIMEOUT_SECONDS';
const TIMEOUT_S = 300;
/** Timers take no more. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const OUTPUT_BYTES = 1500;

export class Calls {
  readonly #closing: AbortSignal;
  readonly #timeoutMs = readTimeout();
  readonly #underWay = new Set<Promise<unknown>>();
  /** By repository. Two runs in one checkout would spoil each other. */
  readonly #turns = new Map<string, Promise<unknown>>();

  constructor(closing: AbortSignal) {
    this.#closing = closing;
  }

  async answer(
    tool: Tool,
    input: Input,
    context: ServerContext,
    clientFolders: () => Promise<string[]>,
  ): Promise<CallToolResult> {
    const progress = startProgress(context);
    const signal = AbortSignal.any([this.#closing, context.mcpReq.signal]);
    const answering = placeOf(input.repo_path, clientFolders).then((place) => {
      const work = (): Promise<object> =>
        this.#perform(tool, input, place, { signal, progress: progress.say });
      return tool.annotations === RUNS_TESTS ? this.#inTurn(place.root, work) : work();
    });
    this.#underWay.add(answering);
    try {
      const result = cutToSize(await answering);
      return { content: [{ type: 'text', text: JSON.stringify(result) }], structuredContent: result };
    } catch (error) {
      const code = error instanceof ThresherError ? error.code : 'internal';
      const text = JSON.stringify(cutToSize({ error: { code, message: messageOf(error) } }));
      return { isError: true, content: [{ type: 'text', text }] };
    } finally {
      progress.stop();
      this.#underWay.delete(answering);
    }
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.#underWay);
  }

  #inTurn(root: string, work: () => Promise<object>): Promise<object> {
    const turn = (this.#turns.get(root) ?? Promise.resolve()).then(work, work);
    this.#turns.set(root, turn);
    return turn;
  }

  async #perform(
    tool: Tool,
    input: Input,
    place: Place,
    caller: Pick<Workspace, 'signal' | 'progress'>,
  ): Promise<object> {
    const limitMs = Math.min(this.#timeoutMs * (tool.rounds?.(input) ?? 1), LONGEST_TIMER_MS);
    const overdue = new AbortController();
    const timer = setTimeout(() => overdue.abort(), limitMs);
    const signal = AbortSignal.any([caller.signal, overdue.signal]);
    let output = (): string => '';
    try {
      const workspace = await openWorkspace({ ...caller, cwd: place.root, signal });
      // git's own settings can put the work tree elsewhere.
      place.check(workspace.repository.root);
      const run = (): ReturnType<Tool['run']> =>
        tool.run(input, { ...workspace, reports: place.reports, output });
      const runWithLog = (): ReturnType<Tool['run']> => {
        // Not empty, since a full disk still has room for an empty file.
        const log = writeOwnFile(workspace.repository, `${tool.name}.log`, '\n');
        output = () => `${stripVTControlCharacters(readEnd(log, OUTPUT_BYTES))}\n(All of it is in ${log})`;
        return divertOutput(log, run);
      };
      const { warnings, next, ...result } = await (tool.annotations === RUNS_TESTS ? runWithLog() : run());
      signal.throwIfAborted();
      return { repo_path: place.root, ...result, warnings: [...place.notes, ...warnings], next };
    } catch (error) {
      if (!overdue.signal.aborted) throw error;
      throw new ThresherError(
        'timeout',
        `${tool.name} was stopped after ${duration(limitMs)}, with all that it had started. Look for a test that hangs, or raise ${TIMEOUT_VARIABLE} in the server's environment.\n${output()}`.trim(),
      );
    } finally {
      clearTimeout(timer);
    }
  }
}

function readTimeout(): number {
  const given = process.env[TIMEOUT_VARIABLE]?.trim() || `${TIMEOUT_S}`;
  if (Number(given) > 0) return Number(given) * 1000;
  throw new ThresherError('usage', `${TIMEOUT_VARIABLE} is "${given}". Give a number of seconds above 0.`);
}
