import { baseName } from '../model/paths.ts';
import { splitWords } from '../system/shell-words.ts';
import type { Ability } from './outline.ts';

/** Programs that touch no file of the repository. */
const BLIND =
  /^(?:echo|true|false|sleep|uname|hostname|whoami|id|date|locale|stty|tput|clear|cls|ver|which|where|sysctl|nproc|ps|kill|taskkill|tasklist|ldconfig|lsb_release|sw_vers|pbcopy|pbpaste|xclip|xsel)$/;
/** Programs that may read the repository's files, but do not run its code. */
const READING =
  /^(?:git|hg|cat|ls|grep|diff|tar|gzip|zip|unzip|file|less|more|dot|openssl|gpg|ffmpeg|ffprobe|convert|pandoc|latex|pdflatex|dvipng|open|xdg-open|explorer|cygstart)$/;
/** Tools that go through a project's files as text, wherever they stand in a command. */
const CHECKER =
  /\b(?:ruff|flake8|pycodestyle|pydocstyle|black|isort|mypy|pyright|pylint|codespell|reuse|eslint|prettier|biome|tsc|tsd|sphinx|mkdocs|pre-commit|lint|git|grep|find)\b/;
const SHELL = /^(?:ba|z|da)?sh$/;

/**
 * What a child process can depend on.
 * @param words the command; undefined stands for a word that is computed
 */
export function abilitiesOfCommand(words: readonly (string | undefined)[]): Ability[] {
  const checks: Ability[] = words.some((word) => CHECKER.test(word ?? '')) ? ['list', 'roam'] : [];
  return [...abilitiesOfProgram(words), ...checks];
}

function abilitiesOfProgram([first, ...rest]: readonly (string | undefined)[]): Ability[] {
  if (first === undefined || /[;&|`\n]|\$\(/.test(first)) return ['spawn'];
  const [path = ''] = first.trim().split(' ');
  const program = path.replace(/^\/(?:usr\/)?bin\//, '');
  if (SHELL.test(program) && !first.includes(' ')) {
    const script = rest.indexOf('-c');
    return script < 0 ? ['spawn'] : abilitiesOfProgram([rest[script + 1]]);
  }
  if (BLIND.test(program)) return [];
  return READING.test(program) ? ['read', 'list'] : ['spawn'];
}

/** Programs that read only their input and the files that they are given. */
const FILTER =
  /^(?:cat|head|tail|less|more|sed|tr|sort|uniq|wc|tee|cut|cmp|diff|gzip|cp|mv|rm|mkdir|touch|chmod|printf|test|exit)$/;

/** What follows it, as in `--file=rules.sed`, may be a path. */
const OPTION_NAME = /^-[^=]*=?/;

export interface CommandReach {
  programs: string[];
  /** The words that may be paths. */
  paths: string[];
  /** It may read anything around its working folder. */
  roams: boolean;
}

/** What a command that really ran can have read. Undefined where it can have run the repository's code. */
export function reachOfCommand(words: readonly string[]): CommandReach | undefined {
  const isLine = SHELL.test(baseName(words[0] ?? '')) && words[1] === '-c';
  const line = words[2] ?? '';
  if (isLine && /[`$(*?]/.test(line)) return undefined;
  const commands = isLine
    ? line.split(/[;|\n]|&&/).map((part) => splitWords(part.replace(/[<>&]/g, ' ')))
    : [words];
  const reach: CommandReach = { programs: [], paths: [], roams: false };
  for (const [program, ...rest] of commands) {
    if (program === undefined) continue;
    const name = baseName(program);
    if (![BLIND, FILTER, READING].some((known) => known.test(name))) return undefined;
    reach.programs.push(program);
    reach.paths.push(...rest.map((word) => word.replace(OPTION_NAME, '')).filter(Boolean));
    reach.roams ||= READING.test(name) && !FILTER.test(name);
  }
  return reach;
}
