import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Ability, Fingerprint, Import, Outline } from '../../src/languages/outline.ts';
import { declaredEntryPoints, isCommand } from '../../src/languages/python/entry-points.ts';
import { python } from '../../src/languages/python/index.ts';
import { decode } from '../../src/system/files.ts';
import { describeWithPython, PYTHON } from '../support/toolchains.ts';

// Source is decoded as it is when read from disk, which is where a byte order mark goes.
const outline = (source: string): Outline => python.outline(decode(Buffer.from(source)), '.py');
const fingerprint = (source: string): Fingerprint => python.fingerprint(decode(Buffer.from(source)), '.py');

const whole = (specifier: string): Import => ({ specifier, whole: true });
const mention = (specifier: string): Import => ({ specifier, kind: 'mention', whole: true });
const binding = (specifier: string, local: string, imported = ''): Import => ({
  specifier,
  names: [[local, imported]],
});

describe('import statements', () => {
  test.each<[string, Import[]]>([
    ['import shop', [binding('shop', 'shop')]],
    ['import shop.cart', [{ specifier: 'shop.cart' }, binding('shop', 'shop')]],
    ['import shop.cart as c, tax', [binding('shop.cart', 'c'), binding('tax', 'tax')]],
    ['import shop; import tax', [binding('shop', 'shop'), binding('tax', 'tax')]],
    ['from shop import cart as c', [binding('shop', 'c', 'cart')]],
    ['from shop import (\n  cart,  # why\n)', [binding('shop', 'cart', 'cart')]],
    ['from shop \\\n  import cart', [binding('shop', 'cart', 'cart')]],
    ['from shop import *', [{ specifier: 'shop', star: true }]],
    ['from . import cart', [binding('.', 'cart', 'cart')]],
    ['from ...shop.cart import total', [binding('...shop.cart', 'total', 'total')]],
    ['from.import cart', [binding('.', 'cart', 'cart')]],
    ['lazy import shop', [binding('shop', 'shop')]],
    ['\uFEFFimport shop\r\n', [binding('shop', 'shop')]],
    ['import ﬁle', [binding('file', 'file')]],
    ['if ready: import shop', [binding('shop', 'shop')]],
    ['if TYPE_CHECKING:\n  import shop\nelse:\n  import tax', [binding('tax', 'tax')]],
    ['# import shop\n"import tax"', []],
  ])('%j', (source, imports) => {
    const load = imports.length > 0 ? { imports: imports.map((_, at) => at) } : {};
    expect(outline(source)).toEqual({ imports, load, definitions: [] });
  });
});

describe('modules named by strings', () => {
  test.each<[string, Import[]]>([
    ['import_module("shop.cart")', [whole('shop.cart'), mention('shop.cart')]],
    ['import_module(".cart", __package__)', [whole('.cart')]],
    ['import_module(".cart", package="shop")', [whole('shop.cart')]],
    ['import_module(f"shop.{name}")', [{ specifier: 'shop', kind: 'glob', whole: true }]],
    ['patch("shop.cart.total")', [mention('shop.cart.total')]],
    ['patch(f"shop.cart.{name}")', [mention('shop.cart')]],
    ['MODULE = "cart"\npatch(f"{MODULE}.total")', [mention('cart.total')]],
    ['MODULE = "cart"\npatch(MODULE + ".total")', [mention('cart.total')]],
    ['patch.multiple("cart", total=1)', [mention('cart')]],
    ['serve("shop.web:create()")', [mention('shop.web.create')]],
    ['filterwarnings("ignore::shop.Old")', [mention('shop.Old')]],
    ['pytest_plugins = ["carts", "users"]', [whole('carts'), whole('users')]],
    ['pytest_plugins: list[str] = "carts,users"', [whole('carts'), whole('users')]],
    ['print("cart", "Done.")', []],
  ])('%j', (source, imports) => {
    expect(outline(`from importlib import import_module\n${source}`).imports.slice(1)).toEqual(imports);
  });
});

describe('abilities', () => {
  test.each<[string, Ability[]]>([
    ['open("rates.csv")', []],
    ['open("rates")', ['read']],
    ['open(path)', ['read']],
    ['import builtins\nbuiltins.open(path)', ['read']],
    ['from os import listdir as ls\nls(path)', ['read', 'list']],
    ['import subprocess\nsubprocess.run(["echo"])', []],
    ['import subprocess\nsubprocess.run(command)', ['spawn']],
    ['from helpers import *\nsubprocess.run(command)', ['spawn']],
    ['from .compat import import_module\nimport_module(name)', ['import']],
    ['pytest_plugins = find_plugins()', ['import']],
    ['import sys\nsys.path.append(folder)', ['reroute']],
    ['glob = 1\nprint(glob, code)', []],
  ])('%j', (source, can) => {
    expect(outline(source).load.can ?? []).toEqual(can);
  });
});

describe('what the load hands to other code', () => {
  test.each<[string, string[]]>([
    ['def total(): pass', []],
    ['@app.route("/")\ndef total(): pass', ['total']],
    ['import functools\n@functools.cache\ndef total(): pass', ['functools.cache']],
    ['@app.cache\ndef total(): pass', ['total']],
    ['class Cart(ValueError): pass', []],
    ['class Cart(Model): pass', ['Cart']],
    ['from .base import Protocol\nclass Cart(Protocol): pass', ['Cart']],
    ['class Cart:\n  @property\n  def n(self): pass\n  @n.setter\n  def n(self, n): pass', []],
    ['class Cart:\n  @hooks.setter\n  def n(self): pass', ['Cart']],
    ['from shop import Item\nItems = list["Item"]', []],
    ['SLOTS = ()\nclass Cart:\n  __slots__ = SLOTS', ['SLOTS']],
  ])('%j', (source, uses) => {
    expect(outline(source).load.uses ?? []).toEqual(uses);
  });
});

describe('functions that save their results', () => {
  const FILLS = '():\n  global saved\n  if saved is None:\n    saved = load()\n  ';
  test.each<[string, string[]]>([
    [`def testing_config${FILLS}return saved`, ['testing_config']],
    [`def test_config${FILLS}assert saved`, []],
    ['def slow(): pass\nfast = lru_cache(maxsize=None)(\n  slow,\n)', ['slow']],
    ['def slow(): pass\nfast = memoize(slow, seconds=limit(1))', ['slow']],
    ['def slow(): pass\nfast = memoize(slow())', []],
  ])('%j', (source, ids) => {
    const keepers = python.dissect(source, '.py').routines.filter(({ keeps }) => keeps);
    expect(keepers.map(({ id }) => id)).toEqual(ids);
  });
});

describe('entry points', () => {
  test.each([
    ['pyproject.toml', '[project.entry-points."web.apps"]\ncart = "shop.cart:app"  # why'],
    [
      'pyproject.toml',
      '[project]\nscripts.shop = "shop.cli:main"\nentry-points."web.apps".cart = "shop.cart"',
    ],
    ['pyproject.toml', '[tool.poetry.plugins]\r\n"web.apps" = { cart = "shop.cart:app [web]" }\r\n'],
    [
      'setup.cfg',
      '[options.entry_points]\nconsole_scripts = shop = shop.cli:main\nweb.apps =\n  cart = shop.cart:app',
    ],
    [
      'setup.py',
      'setup(entry_points={"console_scripts": ["shop=shop.cli:main"], "web.apps": ["cart = shop.cart:app"]})',
    ],
    [
      'setup.py',
      'setup(entry_points="""\n  [web.apps]\n  cart = shop.cart\n""", install_requires=["a==b1"])',
    ],
  ])('%s: %j', (path, text) => {
    const plugins = declaredEntryPoints(path, text).filter((entry) => !isCommand(entry));
    expect(plugins).toEqual([{ group: 'web.apps', module: 'shop.cart' }]);
  });

  test.each(['pyproject.toml', 'setup.cfg', 'setup.py'])('%s has none where it does not parse', (path) => {
    expect(declaredEntryPoints(path, '[entry_points\ncart = shop.cart')).toEqual([]);
  });
});

/** A module as its logical lines: the depth of each, and its tokens. */
const SAMPLE: [depth: number, tokens: string[]][] = `import os . path as paths
from . tax import ( rate , ZONES as zones )
LIMIT = 10
register ( 'cart' , [ 1 , 2 ] )
@ route ( '/total' )
async def total ( items , scale : int = 2 ) -> float :
\tfor item in items :
\t\tyield f'{item!r:>{scale}}' , rate ( item ) * 3
class Cart ( Base ) :
\tsize = { 'small' : 1 }
\tdef add ( self , * items ) :
\t\treturn lambda x : x [ 1 : LIMIT ]
try :
\timport fast
except ImportError :
\tfast = None`
  .split('\n')
  .map((line) => [line.search(/[^\t]/), line.trim().split(' ')]);

const render = (lines: typeof SAMPLE): string =>
  lines.map(([depth, tokens]) => `${'    '.repeat(depth)}${tokens.join(' ')}\n`).join('');

const RUNS = { seed: 1, numRuns: 300 };

describe('properties', () => {
  test('mangled source is read or reported, and never throws', () => {
    const pieces = [
      ...'()[]{}\'"\\#:;,.@=\n\r\t\0é',
      '"""',
      'f"{',
      '>>> ',
      'def ',
      'class ',
      'from ',
      'import ',
    ];
    const edit = fc.tuple(fc.nat(), fc.nat(12), fc.constantFrom('', ...pieces));
    fc.assert(
      fc.property(fc.array(edit, { minLength: 1, maxLength: 5 }), (edits) => {
        const source = edits.reduce((text, [place, removed, piece]) => {
          const at = place % text.length;
          return text.slice(0, at) + piece + text.slice(at + removed);
        }, render(SAMPLE));
        expect(outline(source).problem).toBe(fingerprint(source).problem);
        expect(python.dissect(source, '.py').steps).not.toEqual([]);
      }),
      { ...RUNS, numRuns: 2000 },
    );
  });

  test('comments, layout, line ends, quotes and a byte order mark are no change', () => {
    const layout = fc.record({
      start: fc.constantFrom('', '\uFEFF'),
      indent: fc.constantFrom(' ', '  ', '\t'),
      newline: fc.constantFrom('\n', '\r\n'),
      quote: fc.constantFrom("'", '"'),
      gaps: fc.infiniteStream(fc.constantFrom(' ', '   ', '\t', ' \\\n ')),
      ends: fc.infiniteStream(fc.constantFrom('', '  ', ' # it\'s (a "note"', '\n', '\n   # import x')),
    });
    const expected = fingerprint(render(SAMPLE));
    expect(expected.problem).toBeUndefined();
    fc.assert(
      fc.property(layout, ({ start, indent, newline, quote, gaps, ends }) => {
        const lines = SAMPLE.map(([depth, tokens]) => {
          const quoted = tokens.map((token) => token.replace(/^'(.*)'$/, `${quote}$1${quote}`));
          const text = quoted.reduce((line, token) => line + gaps.next().value + token);
          return indent.repeat(depth) + text + ends.next().value;
        });
        expect(fingerprint(start + lines.join('\n').replaceAll('\n', newline))).toEqual(expected);
      }),
      RUNS,
    );
  });

  test('replacing or dropping any token is a change', () => {
    const places = SAMPLE.flatMap(([depth, tokens], line) =>
      tokens.map((_, at) => ({ depth, tokens, line, at })),
    );
    const before = fingerprint(render(SAMPLE));
    fc.assert(
      fc.property(
        fc.constantFrom(...places),
        fc.constantFrom('', 'other', '7', "'z'", '-'),
        (place, token) => {
          const { depth, tokens, line, at } = place;
          const edited = SAMPLE.with(line, [depth, tokens.with(at, token)]);
          expect(fingerprint(render(edited))).not.toEqual(before);
        },
      ),
      { ...RUNS, numRuns: 1500 },
    );
  });
});

describe('edits that break the load without touching its statements', () => {
  test.each([
    ['N = 1\ndef page(size=N): pass', 'def page(size=N): pass\nN = 1'],
    ['def __getattr__(name): return 1', 'def __getattr__(name): raise AttributeError'],
    ['x = 1', '# coding: ascii\nx = 1'],
  ])('%j to %j', (before, after) => {
    expect(fingerprint(after).load).not.toBe(fingerprint(before).load);
  });
});

/** Prints what `ast` finds in some of the standard library, leaving out what the outline leaves out. */
const ASK_AST = `
import ast, glob, json, os

def walk(node, enters):
    for child in ast.iter_child_nodes(node):
        yield child
        if isinstance(child, ast.If):
            test = ast.unparse(child.test)
            if test.endswith("TYPE_CHECKING") or (not enters and test == "__name__ == '__main__'"):
                child.body = []
        if enters or not isinstance(child, DECLARATIONS):
            yield from walk(child, enters)

def imports(node):
    if isinstance(node, ast.Import):
        return ["%s as %s" % (a.name if a.asname else a.name.split(".")[0], a.asname or a.name.split(".")[0])
                for a in node.names]
    if isinstance(node, ast.ImportFrom):
        return ["%s%s:%s as %s" % ("." * node.level, node.module or "", a.name, a.asname or a.name)
                for a in node.names]
    return []

DECLARATIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
found = []
for pattern in ["[a-d]*.py", "typing.py", "asyncio/*.py", "importlib/*.py"]:
    for path in sorted(glob.glob(os.path.join(glob.escape(os.path.dirname(ast.__file__)), pattern))):
        with open(path, "rb") as file:
            tree = ast.parse(file.read())
        found.append({
            "path": path,
            "imports": [entry for node in walk(tree, True) for entry in imports(node)],
            "declared": [node.name for node in walk(tree, False) if isinstance(node, DECLARATIONS)],
            "assigned": [n.id for n in walk(tree, False) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)],
        })
print(json.dumps(found))
`;

interface Parsed {
  path: string;
  imports: string[];
  declared: string[];
  assigned: string[];
}

describeWithPython("against Python's own parser", () => {
  test('the standard library has the same imports and top-level names', () => {
    const files: Parsed[] = JSON.parse(execFileSync(PYTHON, ['-I', '-c', ASK_AST], { encoding: 'utf8' }));
    expect(files.length).toBeGreaterThan(50);
    for (const { path, imports, declared, assigned } of files) {
      const source = readFileSync(path, 'utf8');
      const read = outline(source);
      const bound = read.imports.flatMap(({ specifier, star, names = [] }) =>
        star
          ? `${specifier}:* as *`
          : names.map(([local, imported]) => `${specifier}${imported && `:${imported}`} as ${local}`),
      );
      expect(read.problem, path).toBeUndefined();
      expect(new Set(bound.filter((entry) => !entry.includes('>>>'))), path).toEqual(new Set(imports));

      // Only constants are told apart among assignments; the others belong to the load.
      const names = fingerprint(source).definitions.map(([name]) => name);
      const isDeclared = (name: string): boolean =>
        declared.includes(name) || (name !== '__main__' && !assigned.includes(name));
      expect(new Set(names.filter(isDeclared)), path).toEqual(new Set(declared));
    }
  });
});
