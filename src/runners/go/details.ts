import type { Suite } from '../../model/suite.ts';

export interface GoDetails {
  /** The words that start `go`, up to and without `test`. */
  program: string[];
  /** What names all of the suite's packages. */
  patterns: string[];
  /** How many words of the suite's command stand before the packages. Go hands the packages to the tests if they follow a flag that it does not know. */
  packagesAt: number;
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

/** 26 for `go1.26.8`. */
export function minorOf(version: string): number {
  return Number(/go1\.(\d+)/.exec(version)?.[1] ?? 0);
}

/** Where the words that are the tests' own start, with `-args`; the length where there are none. */
export function startOfTestArguments(words: readonly string[]): number {
  const at = words.findIndex((word) => /^--?args$/.test(word));
  return at < 0 ? words.length : at;
}

export interface Arguments {
  /** By name, with `true` for one that has no value. */
  flags: Map<string, string>;
  /** As for Go, they are the first run of words that are no flags. */
  patterns: string[];
  /** Where the patterns stand, or would. */
  patternsAt: number;
}

export function parseArguments(words: readonly string[]): Arguments {
  const end = startOfTestArguments(words);
  const flags = new Map<string, string>();
  const patterns: string[] = [];
  let patternsAt = end;
  for (let at = 0; at < end; at++) {
    const word = words[at] as string;
    const [, name, value] = /^--?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (name !== undefined) {
      flags.set(name, value ?? (TAKES_VALUE.test(word) ? (words[++at] ?? '') : 'true'));
      continue;
    }
    patternsAt = Math.min(patternsAt, at);
    if (at === patternsAt + patterns.length) patterns.push(word);
  }
  if (end < words.length) flags.set('args', words.slice(end).join(' '));
  return { flags, patterns, patternsAt };
}

/** As they hold for one start: from GOFLAGS, the suite's command and the user's arguments. */
export function flagsOf(suite: Suite, args: readonly string[]): Map<string, string> {
  const { program, defaultFlags } = detailsOf(suite);
  return parseArguments([...defaultFlags, ...suite.command.slice(program.length + 1), ...args]).flags;
}
