// What the programs in a test script are for.
import type { Checkout } from '../../checkout/checkout.ts';
import { readTsconfig } from '../../languages/js/tsconfig.ts';
import { baseName, childOf, resolveFrom } from '../../model/paths.ts';
import type { RunnerName } from './markers.ts';
import { valuesOf } from './options.ts';

export type Purpose =
  /** One of our runners. */
  | Exclude<RunnerName, 'script'>
  /** A test runner that can only be run whole. */
  | 'other tests'
  /** Runs the test scripts of other packages, or Python's tests. Those are found where they are. */
  | 'delegates'
  /** Lints or checks types. No test depends on it. */
  | 'check'
  /** Makes nothing out of the repository's files. */
  | 'chore'
  | 'unknown';

const CHECKS =
  /^(?:eslint|oxlint|tslint|stylelint|prettier|oxfmt|biome|dprint|standard|semistandard|ts-standard|xo|jshint|jscs|knip|publint|attw|cspell|markdownlint(?:-cli2?)?|editorconfig-checker|svelte-check|flow|depcheck|size-limit|lockfile-lint|codecov|coveralls)$/;
const CHORES = /^(?:echo|true|exit|rm|rimraf|del|del-cli|premove|mkdir|mkdirp|clear)$/;
const OTHER_RUNNERS =
  /^(?:_?mocha|ts-mocha|ava|tap|tape|uvu|jasmine|karma|qunit|cypress|wdio|borp|lab|tsd|tstyche|wtr|web-test-runner|cucumber-js|testcafe|nightwatch)$/;
const HAS_TEST_COMMAND = /^(?:bun|deno|ng|ember|hardhat|vue-cli-service|cargo|go)$/;
/** Their `test` command starts Jest. */
const JEST_FRONTS = /^(?:react-scripts|craco|react-app-rewired)$/;
const JEST_SCRIPT = /node_modules\/(?:\.bin\/jest|jest(?:-cli)?\/bin\/jest(?:\.js)?)$/;
const TASK_RUNNERS = /^(?:turbo|lerna|nx|wsrun)$/;
const MANAGERS = /^(?:npm|pnpm|yarn|bun)$/;
/** The words with which a package manager is sent to other packages. */
const ELSEWHERE =
  /^(?:-[rwFC]|-ws|--(?:recursive|workspaces?|ws|filter|prefix|cwd|dir)(?:=.*)?|workspaces?)$/;

export const TEST_SCRIPT_NAME = /^(?:tests?|unit|spec)(?:$|[:_-])/;

export function isManager(program: string): boolean {
  return MANAGERS.test(program);
}

export function isKnownProgram(word: string): boolean {
  return (
    /^(?:jest|vitest|playwright|node|tsx|npx|cross-env|c8|nyc)$/.test(word) ||
    isManager(word) ||
    OTHER_RUNNERS.test(word)
  );
}

/** How many words start the runner, before its own arguments. */
export function programLength(purpose: Purpose, argv: readonly string[]): number {
  if (purpose !== 'jest') return 1;
  if (JEST_FRONTS.test(argv[0] ?? '')) return 2;
  const script = argv.findIndex((word) => JEST_SCRIPT.test(word));
  return script < 0 ? 1 : script + 1;
}

export function purposeOf(checkout: Checkout, dir: string, [path = '', ...args]: readonly string[]): Purpose {
  const program = path.includes('node_modules/.bin/') ? baseName(path) : path;
  const [first = ''] = args;
  if (program === 'jest' || (JEST_FRONTS.test(program) && first === 'test')) return 'jest';
  if (program === 'vitest')
    return /^(?:bench|typecheck|related|list|init)$/.test(first) ? 'other tests' : 'vitest';
  if (program === 'playwright' && first === 'test') return 'playwright';
  if (program === 'node' && args.some((arg) => JEST_SCRIPT.test(arg))) return 'jest';
  if (/^(?:node|tsx)$/.test(program) && args.includes('--test')) return 'node';
  if (OTHER_RUNNERS.test(program)) return 'other tests';
  if (delegates(checkout, program, args)) return 'delegates';
  if (HAS_TEST_COMMAND.test(program) && TEST_SCRIPT_NAME.test(first)) return 'other tests';
  if (CHECKS.test(program) || (/^(?:vue-)?tsc$|^tsgo$/.test(program) && emitsNothing(checkout, dir, args)))
    return 'check';
  return CHORES.test(program) ? 'chore' : 'unknown';
}

function delegates({ files }: Checkout, program: string, args: readonly string[]): boolean {
  if (program === 'pytest' || (/^(?:python3?|uv|poetry)$/.test(program) && args.includes('pytest')))
    return true;
  if (!args.some((arg) => TEST_SCRIPT_NAME.test(arg.replace(/^--?\w+=/, '')))) return false;
  // Nx also runs targets that no package.json declares.
  if (program === 'nx') return ![...files.keys()].some((file) => baseName(file) === 'project.json');
  if (!isManager(program)) return TASK_RUNNERS.test(program);
  // These forms run the root's script too. What follows a script's name is its own, except under npm.
  if (args.includes('--include-workspace-root') || (program === 'pnpm' && args.includes('-w'))) return false;
  const end = args.findIndex((arg) => (program === 'npm' ? arg === '--' : TEST_SCRIPT_NAME.test(arg)));
  const own = end < 0 ? args : args.slice(0, end);
  return own.some((arg) => ELSEWHERE.test(arg));
}

/** A task runner may build other packages first, by rules of its own. */
export function isTaskRunner(program: string): boolean {
  return TASK_RUNNERS.test(program);
}

function emitsNothing(checkout: Checkout, dir: string, args: readonly string[]): boolean {
  if (args.includes('--noEmit')) return !valuesOf(args, /^--noEmit$/).includes('false');
  // With --build, the projects that it refers to may still emit.
  if (args.some((arg) => /^(?:-b|--build)$/.test(arg))) return false;
  const project = resolveFrom(dir, valuesOf(args, /^(?:-p|--project)$/)[0] ?? '.');
  if (project === undefined) return false;
  const config = readTsconfig(
    checkout,
    project.endsWith('.json') ? project : childOf(project, 'tsconfig.json'),
  );
  return config.compilerOptions.noEmit === true;
}
