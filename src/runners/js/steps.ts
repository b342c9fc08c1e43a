// Follows a package.json script to the programs that it starts.
import type { Checkout } from '../../checkout/checkout.ts';
import { resolveFrom } from '../../model/paths.ts';
import { escapeRegExp } from '../../model/patterns.ts';
import { parseLine, type Word } from '../../system/shell-words.ts';
import { managerOf, type Package, packageAround } from './packages.ts';
import { isManager, type Purpose, purposeOf } from './programs.ts';
import { type Unwrapped, unwrap } from './unwrap.ts';

export interface Step extends Unwrapped {
  dir: string;
  purpose: Purpose;
}

/** What a command inherits from the one that started it. */
export interface Context extends Omit<Unwrapped, 'words'> {
  checkout: Checkout;
  dir: string;
  /** The scripts that are under way, as `dir:name`. */
  callers: string[];
}

const MENTIONS_TESTS = /\b(?:jest|vitest|mocha|ava|tape?|jasmine|karma|playwright test)\b|\s--test\b/;
/** Variables that only the package manager or the shell around a script can fill in. */
const NEEDS_CALLER = /\$\{?(?:npm_|INIT_CWD|[@*?])/;
const SHELL_KEYWORD = /^(?:if|for|while|case|set|unset|source|\.|\{)$/;

export function contextIn(checkout: Checkout, dir: string, env: Record<string, string> = {}): Context {
  return { checkout, dir, env, wrapper: [], callers: [] };
}

export function runsTests({ purpose }: Step): boolean {
  return purpose !== 'check' && purpose !== 'chore' && purpose !== 'unknown';
}

export function textsOf({ words }: Pick<Step, 'words'>): string[] {
  return words.map(({ text }) => text);
}

export function literal(text: string): Word {
  return { text, isGlob: false, isAssignment: false };
}

/** Includes its `pre` and `post` scripts. A script that cannot be taken apart is one step. */
export function scriptSteps(outer: Context, owner: Package, name: string, extra: Word[] = []): Step[] {
  const call = `${owner.dir}:${name}`;
  const context = { ...outer, dir: owner.dir, callers: [...outer.callers, call] };
  const line = owner.scripts.get(name) ?? '';
  const own = outer.callers.includes(call) ? undefined : lineSteps(context, line, extra);
  if (!own) return [wholeScript(context, name, extra, MENTIONS_TESTS.test(line) ? 'other tests' : 'unknown')];
  const hook = (prefix: string): Step[] =>
    owner.scripts.has(prefix + name) ? calledScript(context, owner, prefix + name, []) : [];
  return [...hook('pre'), ...own, ...hook('post')];
}

/** Undefined where the line needs a shell, or variables that only a package manager sets. */
export function lineSteps(outer: Context, line: string, extra: Word[] = []): Step[] | undefined {
  const PWD = `${outer.checkout.root}/${outer.dir}`.replace(/\/$/, '');
  const { commands, isPlain } = parseLine(line, { ...process.env, PWD, ...outer.env });
  if (!isPlain || NEEDS_CALLER.test(line)) return undefined;
  const context = { ...outer };
  const steps: Step[] = [];
  for (const [index, command] of commands.entries()) {
    const found = unwrap(index === commands.length - 1 ? [...command, ...extra] : command);
    const [program, target = ''] = textsOf(found);
    const env = { ...context.env, ...found.env };
    if (program === 'cd') {
      const dir = resolveFrom(context.dir, target);
      if (dir === undefined || /^[/~]/.test(target)) return undefined;
      context.dir = dir;
    } else if (program === 'export') {
      context.env = { ...env, ...unwrap(found.words.slice(1)).env };
    } else if (program === undefined || SHELL_KEYWORD.test(program)) {
      return undefined;
    } else {
      const wrapper = [...context.wrapper, ...found.wrapper];
      steps.push(
        ...commandSteps({ ...context, env, wrapper, dropped: found.dropped ?? context.dropped }, found.words),
      );
    }
  }
  return steps;
}

function commandSteps(context: Context, words: Word[]): Step[] {
  const { checkout, dir } = context;
  const argv = textsOf({ words });
  const [program = '', ...args] = argv;
  const step = toStep(context, words, purposeOf(checkout, dir, argv));
  if (step.purpose !== 'unknown') return [step];
  if (/^(?:npm-run-all2?|run-[sp]|concurrently)$/.test(program))
    return groupSteps(context, program, args) ?? [step];
  if (!isManager(program) && !(program === 'node' && args[0] === '--run')) return [step];

  const [name, ...rest] = words.slice(1).filter(({ text }, at) => !isManagerWord(text, at, args));
  const owner = packageAround(checkout, dir);
  const script = name?.text === 't' ? 'test' : (name?.text ?? '');
  if (program === 'npm' && args.includes('--include-workspace-root')) return [step];
  if (owner.scripts.has(script)) {
    // npm keeps the options before `--` for itself.
    const end = rest.findIndex(({ text }) => text === '--');
    const isOwn = ({ text }: Word, at: number): boolean =>
      at === end || (program === 'npm' && text.startsWith('-') && (end < 0 || at < end));
    return calledScript(
      context,
      owner,
      script,
      rest.filter((word, at) => !isOwn(word, at)),
    );
  }
  // `yarn jest` and `pnpm vitest` start an installed program.
  const inner = name && program !== 'npm' ? commandSteps(context, [name, ...rest]) : [];
  return inner.length > 0 && inner.every(({ purpose }) => purpose !== 'unknown') ? inner : [step];
}

function isManagerWord(text: string, at: number, args: readonly string[]): boolean {
  const isLead = (word: string): boolean => /^(?:run|run-script|--run|-s|--silent|--if-present)$/.test(word);
  return isLead(text) && args.slice(0, at).every(isLead);
}

/** A script that runs no test stays one step, so that it runs exactly as its package manager would run it. */
function calledScript(context: Context, owner: Package, name: string, extra: Word[]): Step[] {
  const steps = scriptSteps(context, owner, name, extra);
  if (steps.some(runsTests)) return steps;
  const has = (purpose: Purpose): boolean => steps.some((step) => step.purpose === purpose);
  const isCheck = /^(?:test:)?(?:lint|typecheck|type-check)(?:$|:)/.test(name);
  const purpose = isCheck ? 'check' : ((['unknown', 'check'] as const).find(has) ?? 'chore');
  return [wholeScript({ ...context, dir: owner.dir }, name, extra, purpose)];
}

function groupSteps(context: Context, program: string, args: readonly string[]): Step[] | undefined {
  const owner = packageAround(context.checkout, context.dir);
  const steps: Step[] = [];
  for (const arg of args.filter((text) => !text.startsWith('-'))) {
    const glob = escapeRegExp(arg.replace(/^(?:npm|pnpm|yarn|bun):/, ''));
    const segment = program === 'concurrently' ? '.*' : '[^:]*';
    const pattern = new RegExp(`^${glob.replaceAll('\\*\\*', '.*').replaceAll('\\*', segment)}$`);
    const names = [...owner.scripts.keys()].filter((name) => pattern.test(name));
    if (names.length === 0) return undefined;
    steps.push(...names.flatMap((name) => calledScript(context, owner, name, [])));
  }
  // What runs beside the tests may be a server, which never ends.
  const isParallel =
    /^(?:run-p|concurrently)$/.test(program) || args.some((arg) => /^(?:-p|--parallel)$/.test(arg));
  return isParallel && steps.some(({ purpose }) => purpose === 'unknown') ? undefined : steps;
}

export function wholeScript(context: Context, name: string, extra: Word[], purpose: Purpose): Step {
  const manager = managerOf(context.checkout, context.dir).name;
  const words = [manager, 'run', name, ...(manager === 'npm' && extra.length > 0 ? ['--'] : [])].map(literal);
  return toStep(context, [...words, ...extra], purpose);
}

function toStep({ dir, env, wrapper, dropped }: Context, words: Word[], purpose: Purpose): Step {
  return { dir, env, wrapper, dropped, words, purpose };
}
