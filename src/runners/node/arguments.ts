/** Node's and tsx's options that may take their value as the next word. */
const VALUED =
  /^(?:-[rC]|--(?:require|import|loader|experimental-loader|conditions|env-file|env-file-if-exists|disable-warning|input-type|experimental-default-type|experimental-config-file|unhandled-rejections|tsconfig|watch-path|title|dns-result-order|localstorage-file|allow-fs-(?:read|write)|(?:experimental-)?test-isolation|test-(?:reporter|reporter-destination|name-pattern|skip-pattern|concurrency|timeout|shard|global-setup|rerun-failures|random-seed|coverage-\w+)))$/;

/** Node reads options only up to the first word that is none. */
export function splitArguments(args: readonly string[]): { options: string[]; targets: string[] } {
  let at = 0;
  while (args[at]?.startsWith('-') && args[at] !== '--') at += VALUED.test(args[at] ?? '') ? 2 : 1;
  return { options: args.slice(0, at), targets: args.slice(args[at] === '--' ? at + 1 : at) };
}
