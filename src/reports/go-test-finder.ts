// A Go report names a test's package, and not its file.
import type { Checkout } from '../checkout/checkout.ts';
import { once } from '../model/collections.ts';
import { ancestorsOf, childOf, parentOf, pathWithin } from '../model/paths.ts';

export type GoTestFinder = (importPath: string, test: string) => string | undefined;

/** From the text of a go.mod. */
export function goModuleName(text = ''): string {
  return /^[ \t]*module\s+"?([^\s"]+)/m.exec(text)?.[1] ?? '';
}

export function createGoTestFinder(files: Checkout['files'], read: Checkout['read']): GoTestFinder {
  const index = once(() => {
    const found = new Map<string, string>();
    for (const file of files.keys()) {
      const dir = file.endsWith('_test.go')
        ? ancestorsOf(file).find((one) => files.has(childOf(one, 'go.mod')))
        : undefined;
      if (dir === undefined) continue;
      const module = goModuleName(read(childOf(dir, 'go.mod')));
      for (const [, name] of read(file)?.matchAll(/^func ((?:Test|Fuzz|Example)[\p{L}\w]*)\(/gmu) ?? [])
        found.set(`${childOf(module, pathWithin(dir, parentOf(file)))} ${name}`, file);
    }
    return found;
  });
  return (importPath, test) => index().get(`${importPath} ${test}`);
}
