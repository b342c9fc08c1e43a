// Finds the checkout's file for each path of a coverage report.
import type { Checkout } from '../../checkout/checkout.ts';
import { childOf, parentOf } from '../../model/paths.ts';
import { type Candidate, createChooser, indexFiles } from '../file-finder.ts';
import { goModuleName } from '../go-test-finder.ts';
import type { CoverageReport } from './report.ts';

/** `hints` are the folders that the runner may have started in, likeliest first. A path that fits no file is left out. */
export type Placer = (report: CoverageReport, hints: readonly string[]) => Map<string, string>;

export function createPlacer({ files, read }: Pick<Checkout, 'files' | 'read'>): Placer {
  const index = indexFiles(files);
  const goModules = [...files.keys()]
    .filter((path) => /(?:^|\/)go\.mod$/.test(path))
    .map((path) => ({
      name: `${goModuleName(read(path))}/`,
      dir: parentOf(path),
    }))
    .sort((one, other) => other.name.length - one.name.length);

  return ({ files: written, roots, format }, hints) => {
    const candidatesFor = (path: string): readonly Candidate[] => {
      const module = format === 'go' ? goModules.find(({ name }) => path.startsWith(name)) : undefined;
      if (module) return index.byPath(`/${childOf(module.dir, path.slice(module.name.length))}`);
      const ending = path.replaceAll('\\', '/');
      const rooted = roots.flatMap((root) => index.byPath(`/${root.trim()}/${path}`));
      // The longest ending that is a file may be only a part of the path, and so another file.
      const whole = rooted.filter(({ file }) => `/${file}`.endsWith(`/${ending}`));
      return whole.length === 1 ? whole : index.byPath(path);
    };
    const named = new Map([...written.keys()].map((path) => [path, candidatesFor(path)]));
    const choose = createChooser(named.values(), hints);
    // JaCoCo's paths start in a source folder, of which only the report's own module is known.
    const nearest = (candidates: readonly Candidate[]): string | undefined =>
      hints
        .map((hint) => candidates.filter(({ file }) => file.startsWith(`${hint}/`)))
        .find(({ length }) => length === 1)?.[0]?.file;
    return new Map(
      [...named].flatMap(([path, candidates]) => {
        const file = (format === 'jacoco' ? nearest(candidates) : undefined) ?? choose(candidates);
        return file === undefined ? [] : [[path, file]];
      }),
    );
  };
}
