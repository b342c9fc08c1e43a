// Edits to what a module does as it loads. pytest itself says which tests each one breaks.
import { beforeAll, expect, test } from 'vitest';
import { sharedRepository } from '../support/project.ts';
import { describeWithPython } from '../support/toolchains.ts';
import { chosen } from './support.ts';

const FILES = {
  'pytest.ini': '[pytest]\npythonpath = .\nfilterwarnings = error\n',
  'shop/__init__.py': '',
  'shop/money.py': `import json
import os
import re
import typing
import xml.dom.minidom
from decimal import Decimal

PRICE = re.compile(r"\\d+")
Amount = typing.Union[int, Decimal]


def parse(text) -> Amount:
    return Decimal(PRICE.search(text)[0])


def dump(amount):
    return json.dumps(amount)


def __getattr__(name):
    if name == "old_dump":
        return dump
    raise AttributeError(name)
`,
  'shop/kinds.py': `KINDS = []


class Kind:
    def __init_subclass__(cls):
        KINDS.append(cls.__name__)


class Checked(type):
    def __call__(cls, *args):
        return super().__call__(*args)
`,
  'shop/books.py': 'from shop.kinds import Kind\n\n\nclass Book(Kind):\n    pass\n',
  'shop/gifts.py': 'from shop.kinds import Kind\n\n\nclass Gift(Kind):\n    pass\n',
  'shop/cart.py': `import xml

from shop.books import Book
from shop.kinds import KINDS, Checked, Kind
from shop.money import parse


class Cart(metaclass=Checked):
    def size(self):
        return 0

    def label(self):
        return "cart"


def kinds():
    return KINDS


def total(text, extra=parse("0")):
    return extra + 1


def page():
    return xml.dom.minidom.Document().toxml()
`,
  'shop/sizes.py': `import builtins
import sys

__all__ = ["SMALL", "large"]
SMALL = 1
MEDIUM = 2
HUGE = 4
LIMIT = 5


def large():
    return 3


class Table:
    def eval(self):
        return 0

    def query(self, text):
        # As pandas does, out of sight.
        return getattr(sys._getframe(1), "f_" + "globals")[text[1:]]


def of_method():
    return Table().eval()


def of_builtin():
    return builtins.eval("HUGE")


def of_query():
    return Table().query("@LIMIT")


def of_import():
    return __import__("string", globals(), locals(), [""]).digits
`,
  'shop/boxes.py': 'from shop.sizes import *\n\nMEDIUM = globals().get("MEDIUM")\n',
  'tests/test_boxes.py': `from shop import boxes


def test_box():
    assert (boxes.SMALL, boxes.MEDIUM) == (1, None)
`,
  'tests/test_sizes.py': `from shop import sizes


def test_listed():
    assert len(sizes.__all__) == 2


def test_star():
    names = {}
    exec("from shop.sizes import *", names)
    assert len(names) == 3


def test_method():
    assert sizes.of_method() == 0


def test_builtin():
    assert sizes.of_builtin() == 4


def test_query():
    assert sizes.of_query() == 5


def test_import():
    assert sizes.of_import()
`,
  'tests/fixtures.py': 'import pytest\n\n\n@pytest.fixture\ndef five():\n    return 5\n',
  'tests/test_money.py': `import subprocess
import sys
from unittest import mock

import pytest
from fixtures import five

from shop import money

_TEXT = "7 pounds"


def test_parse():
    assert money.parse(_TEXT) == 7


@pytest.mark.parametrize("amount", [1, 2])
def test_dump(amount):
    assert money.dump(amount) == str(amount)


def test_fixture(five):
    assert five == 5


def test_patch():
    with mock.patch("shop.money.os"):
        pass


def test_start_up():
    code = "import shop.money, sys; assert 'csv' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
`,
  'tests/test_old.py':
    'from shop.money import old_dump\n\n\ndef test_old():\n    assert old_dump(1) == "1"\n',
  'tests/test_cart.py': `from shop.cart import Cart, kinds, page, total


def test_size():
    assert Cart().size() == 0


def test_label():
    assert Cart().label() == "cart"


def test_kinds():
    assert kinds() == ["Book"]


def test_total():
    assert total("") == 1


def test_page():
    assert page()
`,
};

const [MONEY, CART, TESTS] = ['shop/money.py', 'shop/cart.py', 'tests/test_money.py'];
const SIZES = 'shop/sizes.py';
const END = '\n\ndef kinds';

/** The file, the text that is replaced, its replacement, and a test that must then be spared. */
const BREAKING = {
  'an import that a function needs is removed': [MONEY, 'import json\n', '', 'test_size'],
  'an import that a test patches is removed': [MONEY, 'import os\n', '', 'test_size'],
  'an import that another module counts on is removed': [MONEY, 'import xml.dom.minidom\n', ''],
  'an import that registered a class is removed': [CART, 'from shop.books import Book\n', '', 'test_parse'],
  'an import that an alias needs is removed': [MONEY, 'from decimal import Decimal\n', ''],
  'an import moves under TYPE_CHECKING': [
    MONEY,
    'import re\nimport typing\n',
    'import typing\nif typing.TYPE_CHECKING:\n    import re\n',
  ],
  'an import moves below its use': [MONEY, /(import re\n)(.*?Decimal\]\n)/s, '$2$1'],
  'a new import shadows a function': [
    MONEY,
    '\n\ndef __get',
    '\nfrom os import getpid as dump\n\ndef __get',
    'test_size',
  ],
  'a new import asks for a missing name': [MONEY, 'import os\n', 'import os\nfrom os import nothing\n'],
  'a new import asks for a missing package': [MONEY, 'import os\n', 'import os\nimport not_installed\n'],
  'a new import closes a cycle': [MONEY, 'import os\n', 'import os\nfrom shop.cart import Cart\n'],
  'a new import registers a class': [
    CART,
    'from shop.money',
    'from shop.gifts import Gift\nfrom shop.money',
    'test_parse',
  ],
  'a new import shows at start-up': [MONEY, 'import os\n', 'import csv\nimport os\n', 'test_parse'],
  'an imported fixture is removed': [TESTS, 'from fixtures import five\n', '', 'test_size'],
  'a pattern changes': [MONEY, '\\d+', '[a-z]*\\d\\d|0', 'test_dump'],
  'a pattern does not compile': [MONEY, '\\d+', '(\\d+'],
  'a pattern warns as it compiles': [MONEY, '\\d+', '[[0-9]+'],
  'a type alias cannot be made': [MONEY, 'Union[int, Decimal]', 'Optional[int, Decimal]'],
  'a default fails to be worked out': [CART, 'parse("0")', 'parse("")', 'test_parse'],
  'a served name goes': [MONEY, '"old_dump"', '"older_dump"'],
  'what a served name stands for changes': [MONEY, 'dump(amount):', 'dump(amount, indent):', 'test_size'],
  'a new class has clashing bases': [CART, END, `\n\nclass Both(int, str):\n    pass\n${END}`, 'test_parse'],
  'a new class registers itself': [CART, END, `\n\nclass Pen(Kind):\n    pass\n${END}`, 'test_parse'],
  'a method of a class with a metaclass is renamed': [CART, 'def label', 'def title', 'test_total'],
  'a name joins __all__': [SIZES, '["SMALL"', '["MEDIUM", "SMALL"', 'test_method'],
  'a name leaves __all__': [SIZES, '"SMALL", ', '', 'test_method'],
  '__all__ lists a name that is not there': [SIZES, '"large"]', '"larger"]', 'test_method'],
  '__all__ goes': [SIZES, /__all__.*/, '', 'test_method'],
  'a name that __all__ lists goes': [SIZES, 'def large', 'def larger'],
  "a constant that Python's eval names changes": [SIZES, 'HUGE = 4', 'HUGE = 40', 'test_method'],
  'a constant that a query names changes': [SIZES, 'LIMIT = 5', 'LIMIT = 50', 'test_import'],
  'a parameter of a test is added': [TESTS, '[1, 2]', '[1, 2, None]', 'test_fixture'],
  'a parameter of a test fails to be worked out': [TESTS, '[1, 2]', '[1, 1 / 0]', 'test_size'],
  'a test is added': [
    TESTS,
    '\n\ndef test_patch',
    '\n\ndef test_new():\n    assert 0\n\n\ndef test_patch',
    'test_parse',
  ],
  'a test asks for a missing fixture': [TESTS, 'test_parse()', 'test_parse(six)', 'test_dump'],
  "a test file's constant changes": [TESTS, '7 pounds', '8 pounds', 'test_dump'],
} as const;

const HARMLESS = {
  'a module that is loaded by then is imported': [CART, 'import parse\n', 'import dump, parse\n'],
  'a type variable is added': [CART, END, `\nfrom typing import TypeVar\nT = TypeVar("T")\n${END}`],
  'a class with a plain base is added': [CART, END, `\n\nclass Empty(LookupError):\n    pass\n${END}`],
  'an import for type checkers is added': [
    MONEY,
    '\nPRICE',
    'if typing.TYPE_CHECKING:\n    import absent\nPRICE',
  ],
} as const;

describeWithPython('a Python edit', () => {
  const shared = sharedRepository(FILES);
  beforeAll(async () => {
    expect(await shared().json('run', '--all')).toMatchObject({ passed: true, warnings: [] });
  });

  /** The selected tests, and the failing ones that are not among them. */
  async function tryEdit(file: string, before: string | RegExp, after: string) {
    const project = shared().write({ ...FILES, [file]: FILES[file].replace(before, after) });
    const selected = (await chosen(project)).map((name: string) => name.replace(/\[.*/, ''));
    const { stdout } = await project.exec(
      'pytest -q --tb=no -p no:cacheprovider --continue-on-collection-errors'.split(' '),
    );
    const failing = [...stdout.matchAll(/^(?:FAILED|ERROR) ([^:\s]+)(?:::(\w+))?/gm)];
    // A file that cannot be collected fails the run of any of its tests.
    const isSelected = (path: string, name?: string) =>
      selected.some(
        (one: string) => [path, name].includes(one) || (!name && FILES[path].includes(`def ${one}(`)),
      );
    const missed = failing.filter(([, path, name]) => !isSelected(path, name));
    const spares = (name: string) =>
      !selected.includes(name) && !selected.some((path: string) => FILES[path]?.includes(`def ${name}(`));
    return { failing, missed: missed.map(([line]) => line), selected, spares };
  }

  test.for(Object.entries(BREAKING))(
    'selects all that fails when %s',
    async ([, [file, before, after, spared]]) => {
      const { failing, missed, selected, spares } = await tryEdit(file, before, after);
      expect(failing).not.toEqual([]);
      expect(missed).toEqual([]);
      if (spared) expect(spares(spared), `${selected}`).toBe(true);
    },
  );

  test.for(Object.entries(HARMLESS))('selects nothing when %s', async ([, [file, before, after]]) => {
    expect(await tryEdit(file, before, after)).toMatchObject({ failing: [], selected: [] });
  });
});
