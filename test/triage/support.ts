import { type Files, Project, repository } from '../support/project.ts';

/**
 * A repository whose tests can be made to fail from outside. They look into the folder `$LUCK`: a test fails while a
 * file has its name, and a flaky one also deletes that file.
 */
export async function luckyRepository(files: Files) {
  const [project, luck] = [await repository(files), new Project()];
  project.env.LUCK = luck.root;
  const jinx = (...names: string[]) => luck.write(Object.fromEntries(names.map((name) => [name, ''])));
  return { project, jinx, luck };
}

/** By the last word of each test's file, or of its name where it has no file of its own. */
export function verdictsOf({ verdicts, error }) {
  if (error) throw new Error(error.message);
  return Object.fromEntries(
    verdicts.map(({ test, verdict, confidence }) => [
      /price|broken|flake|outage|victim|fresh/i.exec(test)?.[0].toLowerCase() ?? test,
      `${verdict} ${confidence}`,
    ]),
  );
}

export const PYTHON_SHOP = {
  '.gitignore': '__pycache__\n*.xml\n',
  'pytest.ini': '[pytest]\npythonpath = .\n',
  'shop.py': 'def price():\n    return 1\n\n\ndef label():\n    return "a"\n',
  'tests/luck.py': `import os
from pathlib import Path


def is_jinxed(name, once=False):
    path = Path(os.environ["LUCK"], name)
    found = path.exists()
    if found and once:
        path.unlink()
    return found
`,
  'tests/test_shop.py': `import pytest
from luck import is_jinxed
from shop import label, price


def test_price():
    assert not is_jinxed("price", once=True), "timed out after 3.1 s"
    assert price() == 1


def test_broken():
    assert label() == "b"


def test_flake():
    assert not is_jinxed("flake", once=True)


def test_outage():
    assert not is_jinxed("outage")


@pytest.mark.parametrize("n", range(5))
def test_fine(n):
    assert n < 5
`,
};

export const BROKEN_PRICE = { 'shop.py': PYTHON_SHOP['shop.py'].replace('return 1', 'return 2') };
