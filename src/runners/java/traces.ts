// Turns the lines of probes/java into a recording's logs.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { toRepositoryPath } from '../../checkout/checkout.ts';
import type { Routine } from '../../languages/anatomy.ts';
import { FileTree } from '../../languages/file-tree.ts';
import { java } from '../../languages/java/index.ts';
import { getOrCreate, unique } from '../../model/collections.ts';
import { baseName, childOf, isInside, pathWithin } from '../../model/paths.ts';
import type { Suite } from '../../model/suite.ts';
import type { Input } from '../../model/trace.ts';
import type { RunRequest, Tracing } from '../runner.ts';
import { TraceLog } from '../trace-log.ts';
import type { Classes } from './classes.ts';
import { detailsOf, type JvmModule } from './details.ts';

/** Where Maven and Gradle put what goes on the class path, inside a module's output. */
const CLASS_PATH =
  /^(?:(?:test-)?classes(?!\/(?:java|kotlin|scala|groovy)\/(?:main|test))|resources\/[^/]+|classes\/[^/]+\/[^/]+)(?:\/|$)/;

export function writeTraces(
  suite: Suite,
  request: RunRequest,
  tracing: Tracing,
  logs: string,
  classes: Classes,
): void {
  const { modules, tests } = detailsOf(suite);
  const tree = FileTree.of(request.checkout);
  for (const name of readdirSync(logs)) {
    const [cwd = '', ...lines] = readFileSync(join(logs, name), 'utf8').split('\n').slice(0, -1);
    if (lines.pop() !== 'finished') continue;
    const here = modules.find(({ dir }) => dir === toRepositoryPath(request.root, cwd));
    const fileOf = (line: string): string | undefined => {
      const file = line.startsWith('test\t')
        ? classes.testFileOf(line.slice('test\t'.length), here)
        : undefined;
      return file !== undefined && tests[file] ? file : undefined;
    };
    const files = unique(lines.flatMap((line) => fileOf(line) ?? []));
    const dirs = unique(files.map((file) => tests[file]?.dir ?? ''));
    const around = new Set(
      suite.build?.modules.flatMap(({ dir, needs = [] }) => (dirs.includes(dir) ? [dir, ...needs] : [])),
    );
    const reader = new LineReader(
      request,
      tree,
      classes,
      modules.filter(({ dir }) => around.has(dir)),
    );
    const sources = suite.build?.sources.filter(reader.isOnClassPath) ?? [];
    // What their code calls cannot be read, so nothing shows who uses a constant or a class's shape.
    if (files.length === 0 || sources.some((path) => !path.endsWith('.java'))) continue;

    const log = new TraceLog(name);
    for (const file of files) log.plan(file, ['']);
    log.share(sources.map((path) => ['load', path, '']));
    const isEntangled = lines.includes('entangled');
    // The lines of what a span used come first, and then one that names the span: `test`, `saved` or `rest`.
    let used: Input[] = [];
    for (const line of lines) {
      const [kind, ...fields] = line.split('\t');
      if (kind !== 'rest' && kind !== 'saved' && kind !== 'test') {
        used.push(...reader.inputsOf(line));
        continue;
      }
      const file = fileOf(line);
      if (kind === 'saved') for (const keeper of reader.keepersAt(fields)) log.fill(keeper, used);
      if (kind === 'rest' || isEntangled) log.share(used);
      if (file) log.end(file, '', [['all', file, ''], ...used]);
      used = [];
    }
    log.save(tracing, dirs[0] ?? '');
  }
}

class LineReader {
  readonly #request: RunRequest;
  readonly #tree: FileTree;
  readonly #classes: Classes;
  readonly #modules: readonly JvmModule[];
  readonly #sourceRoots: string[];
  readonly #known = new Map<string, Input[]>();

  constructor(request: RunRequest, tree: FileTree, classes: Classes, modules: readonly JvmModule[]) {
    this.#request = request;
    this.#tree = tree;
    this.#classes = classes;
    this.#modules = modules;
    this.#sourceRoots = modules.flatMap(({ mainRoots, testRoots }) => [...mainRoots, ...testRoots]);
  }

  readonly isOnClassPath = (path: string): boolean => this.#sourceRoots.some((root) => isInside(path, root));

  inputsOf(line: string): Input[] {
    return getOrCreate(this.#known, line, (): Input[] => {
      const [kind = '', name = '', source, first = '0'] = line.split('\t');
      if (kind === 'variable' || kind === 'network' || kind === 'program')
        return [[kind, '', name.slice(0, 60)]];
      if (kind === 'resource') return this.#ofResource('read', name);
      // That is how a scanner starts, and inside a jar it lists no folder.
      if (kind === 'resources') return [...this.#ofResource('read', name), ...this.#ofPackage(name)];
      if (kind === 'read' || kind === 'probe' || kind === 'list') return this.#ofFile(kind, name);
      return this.#filesOf(name, source).flatMap((path): Input[] => {
        const routines = this.#routinesAt(path, Number(first));
        return routines.length > 0 ? routines.map(({ id }) => ['function', path, id]) : [['all', path, '']];
      });
    });
  }

  /** The method that holds the line; or else, and for a class's initialiser, the class. */
  keepersAt([name = '', source, line = '0']: readonly string[]): Input[] {
    return this.#filesOf(name, source).flatMap((path): Input[] => {
      const all = this.#routinesOf(path).filter(({ keeps }) => keeps);
      const id = baseName(name).replaceAll('$', '.');
      const keeper =
        line === '0'
          ? (all.find((one) => one.id === id) ?? all[0])
          : all.findLast(({ keeps }) => keeps?.lines?.includes(Number(line)));
      return keeper ? [['function', path, keeper.id]] : [];
    });
  }

  #filesOf(name: string, source?: string): string[] {
    return this.#classes.filesOf(name, source).filter(this.isOnClassPath);
  }

  #routinesOf(path: string): Routine[] {
    return this.#request.sources.anatomy(java, path)?.routines ?? [];
  }

  #routinesAt(path: string, line: number): Routine[] {
    return this.#routinesOf(path).filter(({ from, to }) => from <= line && line <= to);
  }

  #ofFile(kind: 'read' | 'probe' | 'list', absolute: string): Input[] {
    const path = toRepositoryPath(this.#request.root, resolve(absolute));
    if (path === undefined) return [];
    const module = this.#modules.find(({ outputDir }) => isInside(path, outputDir));
    if (!module) return /(?:^|\/)\.gradle(?:\/|$)/.test(path) ? [] : [[kind, path, '']];
    // The rest of a build's output is the runner's own, or what the test has written.
    const inside = pathWithin(module.outputDir, path);
    return CLASS_PATH.test(inside) ? this.#ofResource(kind, inside.replace(CLASS_PATH, '')) : [];
  }

  #ofResource(kind: 'read' | 'probe' | 'list', written: string): Input[] {
    const name = withoutSlashes(written);
    if (name.endsWith('.class'))
      return this.#filesOf(name.slice(0, -'.class'.length)).map((path) => ['read', path, '']);
    const copies = this.#modules.flatMap(({ resourceRoots }) =>
      resourceRoots.map((root) => childOf(root, name)),
    );
    // A build may copy a file to another folder.
    const namesakes = copies.some(this.#tree.holds)
      ? []
      : this.#tree.named(baseName(name)).filter((path) => this.#tree.has(path));
    const inputs = [...copies, ...namesakes].map(
      (path): Input => [this.#tree.hasFolder(path) && kind === 'read' ? 'list' : kind, path, ''],
    );
    if (kind !== 'list') return inputs;
    // Whoever lists a package scans its classes.
    const roots = name === '' ? this.#sourceRoots : [];
    return [...inputs, ...roots.map((folder): Input => ['tree', folder, '']), ...this.#ofPackage(name)];
  }

  /** All the sources of the package that has this path, if there is one. */
  #ofPackage(written: string): Input[] {
    const name = withoutSlashes(written);
    return this.#tree
      .named(baseName(name))
      .filter((path) => path.endsWith(`/${name}`) && this.#tree.hasFolder(path) && this.isOnClassPath(path))
      .map((folder) => ['tree', folder, '']);
  }
}

function withoutSlashes(name: string): string {
  return name.replace(/^\/+|\/+$/g, '');
}
