// Who can see an annotation: pytest cannot, and an import hook such as beartype's can.
import { expect, test } from 'vitest';
import { repository } from '../support/project.ts';
import { describeWithPython } from '../support/toolchains.ts';
import { chosen } from './support.ts';

const INI = { 'pytest.ini': '[pytest]\npythonpath = .\n' };
const TESTS_OF_CART = `

def test_size(cart: Cart):
    assert cart.size() == 0


def test_members(cart: Cart):
    assert "label" not in dir(cart)
`;

describeWithPython('annotations', () => {
  test('of a fixture or a test do not hand their class to the runner', async () => {
    const cart = (more = '') => ({
      'cart.py': `class Cart:\n    def size(self):\n        return 0\n${more}`,
    });
    const project = await repository({
      ...INI,
      ...cart(),
      'conftest.py':
        'import pytest\nfrom cart import Cart\n\n\n@pytest.fixture\ndef cart() -> Cart:\n    return Cart()\n',
      'test_cart.py': `from cart import Cart\n${TESTS_OF_CART}`,
      'test_other.py': 'def test_other():\n    assert 1\n',
    });
    await project.thresher('run', '--all');

    project.write(cart('\n    def label(self):\n        return ""\n'));
    expect(await chosen(project)).toEqual(['test_members']);

    // The annotation is still looked up as the file loads.
    project.write({ ...cart(), 'test_cart.py': TESTS_OF_CART });
    expect(await chosen(project)).toEqual(['test_cart.py']);
  });

  test('count as code in a module that beartype has loaded', async () => {
    const maths = (type: string) => ({
      'shop/maths.py': `from shop.kinds import Count\n\n\ndef double(number: Count) -> ${type}:\n    return number * 2\n`,
    });
    const project = await repository({
      ...INI,
      'shop/__init__.py': 'from beartype.claw import beartype_this_package\n\nbeartype_this_package()\n',
      'shop/kinds.py': 'Count = int\n',
      ...maths('int'),
      'test_maths.py': 'from shop.maths import double\n\n\ndef test_double():\n    assert double(2) == 4\n',
      'test_other.py': 'def test_other():\n    assert 1\n',
    });
    await project.thresher('run', '--all');

    for (const edit of [maths('str'), { ...maths('int'), 'shop/kinds.py': 'Count = str\n' }]) {
      project.write(edit);
      expect((await project.exec(['pytest'])).stdout).toContain('1 failed');
      expect(await chosen(project)).toEqual(['test_maths.py']);
    }
  });
});
