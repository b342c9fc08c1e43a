// A Jest `filter` that leaves out the files in the skip.json beside it.
const skipped = new Set<string>(require(`${__dirname}/skip.json`));
const { version } = require(require.resolve('jest/package.json', { paths: [process.cwd()] })) as {
  version: string;
};

export = (paths: string[]): { filtered: unknown[] } => {
  const kept = paths.filter((path) => !skipped.has(path));
  return { filtered: Number.parseInt(version, 10) >= 30 ? kept : kept.map((test) => ({ test })) };
};
