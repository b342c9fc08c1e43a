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
  const program =
    first
      .trim()
      .split(' ')[0]
      ?.replace(/^\/(?:usr\/)?bin\//, '') ?? '';
  if (SHELL.test(program) && !first.includes(' ')) {
    const script = rest.indexOf('-c');
    return script < 0 ? ['spawn'] : abilitiesOfProgram([rest[script + 1]]);
  }
  if (BLIND.test(program)) return [];
  return READING.test(program) ? ['read', 'list'] : ['spawn'];
}
