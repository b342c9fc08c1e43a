/** Drops options: `flags` stand alone or carry `=value`; `valued` ones take the next word too. */
export function withoutOptions(args: readonly string[], flags: RegExp, valued?: RegExp): string[] {
  const kept: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? '';
    const name = arg.split('=', 1)[0] ?? '';
    const next = args[at + 1] ?? '-';
    const isValued = valued?.test(name);
    if (!isValued && !flags.test(name)) kept.push(arg);
    else if (name === arg && (isValued ? !next.startsWith('-') : /^(?:true|false)$/.test(next))) at++;
  }
  return kept;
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
    const alone = kept.findIndex((arg, at) => arg === filter && !/^-[^=]*$/.test(kept[at - 1] ?? ''));
    const at = alone >= 0 ? alone : kept.lastIndexOf(filter);
    if (at >= 0) kept.splice(at, 1);
  }
  return kept;
}

/** Arguments with which the user tells a runner to leave files out. */
const NARROWS =
  /^(?:-[ofgG]|--(?:shard|test-shard|projects?|select-?projects|ignore-?projects|test-?path-?\w*-?patterns?|exclude|changed|only-?changed|changed-?since|only-?failures|last-failed|grep|grep-invert))(?:=|$)/i;

export function narrows(args: readonly string[]): boolean {
  return args.some(
    (arg, at) => NARROWS.test(arg) || (!arg.startsWith('-') && !/^-[^=]*$/.test(args[at - 1] ?? '')),
  );
}
