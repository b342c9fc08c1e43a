import { takeAssignments, type Word } from '../../system/shell-words.ts';
import { isKnownProgram } from './programs.ts';

export interface Unwrapped {
  env: Record<string, string>;
  /** Programs such as `dotenv --` that prepare the environment, and must stay. */
  wrapper: string[];
  /** A coverage tool that was taken off. */
  dropped?: string;
  words: Word[];
}

const SETS_VARIABLES = /^(?:cross-env|env)$/;
const STARTS_INSTALLED = /^(?:npx|bunx|(?:npm|pnpm|yarn) exec|bun x)$/;
const HARMLESS_OPTION = /^(?:--|-y|--yes|--no|--no-install)$/;
const WRAPPERS = /^(?:dotenv|dotenvx|env-cmd|xvfb-run|xvfb-maybe)$/;

/** Takes off what stands before the program that does the work. */
export function unwrap(command: readonly Word[]): Unwrapped {
  const found: Unwrapped = { env: {}, wrapper: [], words: [...command] };
  for (;;) {
    const { env, rest } = takeAssignments(found.words);
    Object.assign(found.env, env);
    found.words = rest;
    const texts = rest.map(({ text }) => text);
    const [program = '', second = ''] = texts;
    const inner = texts.findIndex((text, at) => at > 0 && isKnownProgram(text));
    const starter = [program, `${program} ${second}`].findIndex((text) => STARTS_INSTALLED.test(text)) + 1;
    if (SETS_VARIABLES.test(program) && !second.startsWith('-')) {
      // Unlike a shell, these accept an assignment that is quoted as a whole.
      found.words = rest.slice(1).map((word) => ({ ...word, isAssignment: /^\w+=/.test(word.text) }));
    } else if (starter > 0) {
      const at = texts.findIndex((text, index) => index >= starter && !HARMLESS_OPTION.test(text));
      if (at < 0 || texts[at]?.startsWith('-')) return found;
      found.words = rest.slice(at);
    } else if (WRAPPERS.test(program) && inner > 0) {
      found.wrapper.push(...texts.slice(0, inner));
      found.words = rest.slice(inner);
    } else if (/^(?:c8|nyc)$/.test(program) && inner > 0 && !texts.slice(0, inner).some(loadsModule)) {
      found.dropped = program;
      found.words = rest.slice(inner);
    } else {
      return found;
    }
  }
}

function loadsModule(option: string): boolean {
  return /^(?:-i|--require)(?:=|$)/.test(option);
}
