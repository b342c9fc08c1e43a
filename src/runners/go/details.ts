import type { Suite } from '../../model/suite.ts';

export interface GoDetails {
  /** The words that start `go`, up to and without `test`. */
  program: string[];
  /** What names all of the suite's packages. */
  patterns: string[];
  /** The module's path. */
  module: string;
  /** `go1.26.8`. */
  version: string;
  /** From GOFLAGS. */
  defaultFlags: string[];
  /** The functions that `go test` runs, for each test file that parses. */
  tests: Record<string, string[]>;
}

export function detailsOf(suite: Suite): GoDetails {
  return suite.details as GoDetails;
}

const TAKES_VALUE =
  /^--?(?:asmflags|bench|benchtime|count|covermode|coverpkg|coverprofile|cpu|cpuprofile|exec|fuzz|fuzztime|gcflags|ldflags|list|memprofile|mod|modfile|o|outputdir|overlay|p|parallel|pgo|run|shuffle|skip|tags|timeout|toolexec|trace|vet)$/;

/** Flags by name, with `true` for one that has no value. Anything after `-args` is the tests' own. */
export function parseFlags(words: readonly string[]): { flags: Map<string, string>; patterns: string[] } {
  const flags = new Map<string, string>();
  const patterns: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] as string;
    const [, name, value] = /^--?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (name === 'args') return { flags: flags.set(name, words.slice(at).join(' ')), patterns };
    if (name === undefined) patterns.push(word);
    else flags.set(name, value ?? (TAKES_VALUE.test(word) ? (words[++at] ?? '') : 'true'));
  }
  return { flags, patterns };
}

/** As they hold for one start: from GOFLAGS, the suite's command and the user's arguments. */
export function flagsOf(suite: Suite, args: readonly string[]): Map<string, string> {
  const { program, defaultFlags } = detailsOf(suite);
  return parseFlags([...defaultFlags, ...suite.command.slice(program.length + 1), ...args]).flags;
}
