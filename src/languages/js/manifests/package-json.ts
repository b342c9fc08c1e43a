import type { Checkout } from '../../../checkout/checkout.ts';
import { ancestorsOf } from '../../../model/paths.ts';
import { inert, type KeyChanges, type KeyRules, keyChanges } from '../../package-keys.ts';
import { canonical, entriesOf, type Table, tableOf } from '../../package-values.ts';
import { DEPENDENCY_KEYS, readPackageJson } from './instances.ts';
import { byName, bySelector, CATALOG_RULES, PNPM_RULES } from './requirements.ts';
import { scriptsThatTestsReach } from './scripts.ts';

/** Compared without regard to order. */
const asSetting = (value: unknown): [{ name: undefined; spec: string }] => [
  { name: undefined, spec: canonical(value) },
];

const RULES: KeyRules = {
  // The first match wins in `exports`, `imports` and Jest's mappers, and may in a key that we do not know.
  '*': 'ordered',
  engines: asSetting,
  bin: asSetting,
  ...inert('$schema', '//', 'description', 'keywords', 'author', 'contributors', 'maintainers', 'version'),
  ...inert(
    'license',
    'licenses',
    'repository',
    'homepage',
    'bugs',
    'funding',
    'private',
    'publishConfig',
    'man',
  ),
  ...inert('eslintConfig', 'eslintIgnore', 'prettier', 'stylelint', 'xo', 'standard', 'remarkConfig', 'knip'),
  ...inert('lint-staged', 'nano-staged', 'husky', 'simple-git-hooks', 'gitHooks', 'pre-commit', 'commitlint'),
  ...inert('release', 'release-it', 'np', 'standard-version', 'auto-changelog', 'renovate', 'cspell'),
  ...inert('size-limit', 'bundlewatch', 'bundlesize', 'typedocOptions'),
  ...Object.fromEntries(DEPENDENCY_KEYS.map((key) => [key, byName])),
  ...CATALOG_RULES,
  peerDependenciesMeta: byName,
  overrides: bySelector,
  resolutions: bySelector,
  patchedDependencies: bySelector,
  workspaces: CATALOG_RULES,
  pnpm: PNPM_RULES,
};

export function packageJsonChanges(
  before: string,
  after: string,
  dir: string,
  checkout: Checkout,
): KeyChanges {
  const sides = [before, after].map((text) => tableOf(JSON.parse(text))) as [Table, Table];
  const enclosing = ancestorsOf(dir).map((folder) => readPackageJson(checkout, folder) ?? {});
  const reached = scriptsThatTestsReach([...sides, ...enclosing]);
  const names = sides.flatMap(({ scripts }) => entriesOf(scripts).map(([name]) => name));
  const scripts: KeyRules = Object.fromEntries(
    names.map((name) => [name, reached.has(name) ? 'ordered' : 'inert']),
  );
  return keyChanges(...sides, { ...RULES, scripts });
}
