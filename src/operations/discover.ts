import { FileTree } from '../languages/file-tree.ts';
import { languageOf } from '../languages/index.ts';
import type { Sources } from '../languages/sources.ts';
import { once, unique } from '../model/collections.ts';
import { isGenerated } from '../model/generated.ts';
import { parentOf } from '../model/paths.ts';
import type { Suite } from '../model/suite.ts';
import { RUNNERS, runnerOf } from '../runners/index.ts';
import type { Answer, Discovery } from '../runners/runner.ts';
import { Cache } from '../system/cache.ts';
import { digest } from '../system/files.ts';
import type { Workspace } from './workspace.ts';

interface Remembered {
  value: unknown;
  files: string[];
  variables: string[];
  /** Of those files and variables, when the value was worked out. */
  stamp: string;
}

export async function discoverSuites(
  { repository, signal, progress }: Workspace,
  given: Pick<Discovery, 'checkout' | 'sources' | 'overrides' | 'args'>,
): Promise<Suite[]> {
  const { checkout, sources } = given;
  const tree = (): FileTree => FileTree.of(checkout);
  const cache = new Cache<Remembered>(repository.stateDir, 'runners');
  const stampOf = (files: readonly string[], variables: readonly string[]): string =>
    digest(
      JSON.stringify([
        files.map((file) => checkout.files.get(file) ?? checkout.read(file)),
        variables.map((name) => process.env[name]),
      ]),
    );
  const listing = once(() =>
    digest(
      [...checkout.files.keys()]
        .filter((path) => !isGenerated(path))
        .sort()
        .join('\0'),
    ),
  );

  const remember = async <Value>(
    key: string,
    ask: () => Promise<Answer<Value>>,
    listsFiles = true,
  ): Promise<Value> => {
    const fullKey = digest(`${checkout.root}\0${listsFiles && listing()}\0${key}`);
    const known = cache.get(fullKey);
    if (known && known.stamp === stampOf(known.files, known.variables)) return known.value as Value;
    progress('asking the test runner for its settings');
    const { value, inputs } = await ask();
    if (inputs) {
      const files = withImports(inputs, tree(), sources);
      const variables = unique(
        files.filter(languageOf).flatMap((file) => checkout.read(file)?.match(/\b[A-Z][A-Z\d_]+\b/g) ?? []),
      );
      cache.set(fullKey, { value, files, variables, stamp: stampOf(files, variables) });
    }
    return value;
  };

  const discovery: Discovery = { ...given, tree, signal, remember };
  const suites = await Promise.all(RUNNERS.map((runner) => runner.findSuites(discovery)));
  cache.save();
  return suites.flat().map((suite) => withArguments(suite, given.args));
}

/** The suite describes the repository's own command, and says nothing of another config. */
function withArguments(suite: Suite, args: readonly string[]): Suite {
  const [option] = runnerOf(suite).reconfiguredBy?.exec(args.join(' ')) ?? [];
  if (option === undefined || suite.doubt) return suite;
  return {
    ...suite,
    doubt: `${option} changes how it loads tests. Put that in the command of a [[runner]] table`,
  };
}

function withImports(inputs: readonly string[], tree: FileTree, sources: Sources): string[] {
  const files = new Set(inputs);
  for (const file of files) {
    const language = languageOf(file);
    if (!language || !tree.has(file)) continue;
    const resolver = language.createResolver(
      tree,
      { roots: [] },
      { dir: parentOf(file), groups: [] },
      sources.outlinesOf(language),
    );
    const { imports = [], load, definitions = [] } = sources.outline(language, file) ?? {};
    const imported = imports.flatMap((entry) => resolver.resolve(file, entry).files);
    // A config often reads its aliases or options from a JSON file beside it.
    const named = [load, ...definitions]
      .flatMap((code) => code?.paths ?? [])
      .flatMap((path) =>
        languageOf(path) || !/\.\w+$/.test(path)
          ? []
          : resolver.resolve(file, { specifier: `./${path}`, kind: 'mention' }).files,
      );
    for (const next of [...imported, ...named, ...(resolver.settingsOf?.(file) ?? [])]) files.add(next);
  }
  return [...files];
}
