import { type Files, repository } from './project.ts';

export const CART_PY = `def total(prices):
    return sum(prices)


def count(prices):
    return len(prices)


def cheapest(prices):
    if not prices:
        return None
    return min(prices)
`;
export const TOTAL = 'tests/test_cart.py::test_total';

/** Two modules under pytest. No test enters `cheapest`. */
export function pyshop(files: Files = {}) {
  return repository({
    '.gitignore': '.coverage*\n.pytest_cache\n',
    'pytest.ini': '[pytest]\npythonpath = .\n',
    'shop/__init__.py': '',
    'shop/cart.py': CART_PY,
    'shop/users.py': 'def name():\n    return "ann"\n',
    'tests/test_cart.py': `from shop.cart import count, total


def test_total():
    assert total([1, 2]) == 3


def test_count():
    assert count([1, 2]) == 2
`,
    'tests/test_users.py': 'from shop.users import name\n\n\ndef test_name():\n    assert name() == "ann"\n',
    ...files,
  });
}

export const BROKEN_TOTAL = { 'shop/cart.py': CART_PY.replace('sum(prices)', 'sum(prices) + 1') };
