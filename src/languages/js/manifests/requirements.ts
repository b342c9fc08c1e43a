// The keys of package.json and pnpm-workspace.yaml that are about single packages.
import { isRecord } from '../../../model/collections.ts';
import { childOf } from '../../../model/paths.ts';
import { inert, type KeyRules, type Requirement } from '../../package-keys.ts';
import { canonical, entriesOf } from '../../package-values.ts';

export function byName(value: unknown): Requirement[] {
  return entriesOf(value).map(([name, spec]) => ({ name, spec: canonical(spec) }));
}

/** The packages in `a>b@1`, `@scope/a/b` or a Yarn glob, outermost first. */
export function namesInSelector(selector: string): string[] {
  return selector.match(/(?<=^|\/|[^@ |]>)(?:@[\w.~-]+\/)?\w[\w.~-]*/g) ?? [];
}

/** Overrides, resolutions and patches. npm nests them, and there `.` is the enclosing package. */
export function bySelector(value: unknown, within = ''): Requirement[] {
  return entriesOf(value).flatMap(([key, spec]) => {
    const selector = key === '.' ? within : childOf(within, key);
    if (isRecord(spec)) return bySelector(spec, selector);
    return [
      { name: namesInSelector(selector).at(-1), spec: `${selector} ${canonical(spec)}`, isIndirect: true },
    ];
  });
}

export const CATALOG_RULES: KeyRules = { catalog: byName, catalogs: { '*': byName } };

/** pnpm takes these from either file. */
export const PNPM_RULES: KeyRules = {
  ...CATALOG_RULES,
  ...inert('updateConfig', 'auditConfig', 'allowedDeprecatedVersions', 'peerDependencyRules'),
  ...inert('minimumReleaseAge', 'minimumReleaseAgeExclude', 'trustPolicy', 'trustPolicyExclude'),
  overrides: bySelector,
  patchedDependencies: bySelector,
};
