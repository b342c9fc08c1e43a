/** Drops options: `flags` stand alone or carry `=value`; `valued` ones take the next word too. */
export function withoutOptions(args: readonly string[], flags?: RegExp, valued?: RegExp): string[] {
  const kept: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? '';
    const name = arg.split('=', 1)[0] ?? '';
    const next = args[at + 1] ?? '-';
    const isValued = valued?.test(name);
    const takesNext = isValued ? !next.startsWith('-') : /^(?:true|false)$/.test(next);
    if (!isValued && !flags?.test(name)) kept.push(arg);
    else if (name === arg && takesNext) at++;
  }
  return kept;
}

/** Drops options that take a value, with that value. */
export function withoutValued(args: readonly string[], valued: RegExp): string[] {
  return withoutOptions(args, undefined, valued);
}

/** The values of an option, written as `--name value` or `--name=value`. */
export function valuesOf(args: readonly string[], option: RegExp): string[] {
  return args.flatMap((arg, at) => {
    const [name = '', value] = arg.split(/=(.*)/s, 2);
    return option.test(name) ? (value ?? args[at + 1] ?? []) : [];
  });
}

/** Drops the words that the runner said it took for test filters. */
export function withoutFilters(args: readonly string[], filters: readonly string[]): string[] {
  const kept = [...args];
  for (const filter of filters) {
    // The same word may also be the value of an option.
    const alone = kept.findIndex((arg, at) => arg === filter && !mayBeValue(kept, at));
    const at = alone >= 0 ? alone : kept.lastIndexOf(filter);
    if (at >= 0) kept.splice(at, 1);
  }
  return kept;
}

function mayBeValue(args: readonly string[], at: number): boolean {
  return /^-[^=]*$/.test(args[at - 1] ?? '');
}

/** Arguments with which the user tells a runner to leave files out. */
const NARROWS =
  /^(?:-[ofgG]|--(?:shard|test-shard|projects?|select-?projects|ignore-?projects|test-?path-?\w*-?patterns?|exclude|changed|only-?changed|changed-?since|only-?failures|last-failed|grep|grep-invert))(?:=|$)/i;

/** True for such an option, and for a bare word, which is a filter. */
export function narrows(args: readonly string[]): boolean {
  return args.some((arg, at) => NARROWS.test(arg) || (!arg.startsWith('-') && !mayBeValue(args, at)));
}
