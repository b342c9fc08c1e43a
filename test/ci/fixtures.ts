import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, repository } from '../support/project.ts';

export const ROOT = join(import.meta.dirname, '..', '..');

/** The set-ups of docs/ci.md, in its order. */
export const SET_UPS = [
  ...readFileSync(join(ROOT, 'docs/ci.md'), 'utf8').matchAll(/```yaml\n(.*?)```/gs),
].map(([, text]) => text);

/** As the tests run them: with the actions of this checkout, and nothing to install. */
export const localized = (setUp: string) => setUp.replace(/OWNER\/thresher\/(actions\/\w+)@REF/g, './$1');
export const withoutInstalls = (setUp: string) =>
  setUp.replace(/(- (?:run: )?).* # your own set-up/g, "$1'true'");

export const MESSAGE = 'raw-failure-message';
export const BROKEN_CART = { 'cart.py': 'def total():\n    return 2\n' };

const testOf = (name: string, call: string) =>
  `from ${name} import ${call}\n\ndef test_${call}():\n    assert ${call}() == 1, '${MESSAGE}'\n`;

/** A pytest project as its host holds it. */
export async function hosted(files: Files = {}) {
  const origin = await repository({
    '.gitignore': '__pycache__\n.pytest_cache\n',
    'pytest.ini': '[pytest]\n',
    'cart.py': 'def total():\n    return 1\n',
    'users.py': 'def name():\n    return 1\n',
    'test_cart.py': testOf('cart', 'total'),
    'test_users.py': testOf('users', 'name'),
    ...files,
  });
  const commitOf = async (ref: string) => (await origin.sh(`git rev-parse ${ref}`)).trim();
  return Object.assign(origin, {
    commitOf,
    /** A request's branch, and its merge with a main that has moved on since. */
    async propose(change: Files) {
      await origin.sh('git checkout -q -B work main');
      await origin.commit(change);
      await origin.sh(
        'git checkout -q main && git commit -q --allow-empty -m later && git checkout -q --detach && git merge -q --no-ff work -m merge && git update-ref refs/pull/7/merge HEAD && git checkout -q main',
      );
      return { head: await commitOf('work'), merge: await commitOf('refs/pull/7/merge') };
    },
  });
}

/** One commit and no branch, as both hosts check out. */
export const checkOut = (origin: string, sha: string) =>
  `git init -q && git remote add origin file://${origin} && git fetch -q --depth 1 origin ${sha} && git checkout -q ${sha}`;
