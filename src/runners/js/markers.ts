// The one pass over the checkout that a repository without JavaScript pays for.
import type { Checkout } from '../../checkout/checkout.ts';
import type { Suite } from '../../model/suite.ts';
import type { Discovery } from '../runner.ts';

export type RunnerName = 'jest' | 'vitest' | 'node' | 'playwright' | 'script';

const MARKER =
  /(?:^|\/)(?:package\.json|(?:jest|vitest|playwright)\.config\.(?:[cm]?[jt]s|json)|vitest\.workspace\.\w+)$/;

/** Where each package manager lists what it has installed. */
export const INSTALLED_LISTS = [
  'node_modules/.package-lock.json',
  'node_modules/.pnpm/lock.yaml',
  'node_modules/.yarn-state.yml',
  'node_modules/.yarn-integrity',
  '.pnp.cjs',
];

const markersByCheckout = new WeakMap<Checkout, string[]>();

/** Every package.json and runner config. */
export function markersOf(checkout: Checkout): string[] {
  let markers = markersByCheckout.get(checkout);
  if (!markers) {
    markers = [];
    for (const path of checkout.files.keys()) {
      const mayMatch = path.endsWith('.json') || path.includes('.config.') || path.includes('.workspace.');
      if (mayMatch && MARKER.test(path) && !path.includes('node_modules/')) markers.push(path);
    }
    markersByCheckout.set(checkout, markers);
  }
  return markers;
}

type FindSuites = (discovery: Discovery) => Promise<Suite[]>;

/** Loads a runner's discovery only where the repository uses that runner. */
export function whereUsed(name: RunnerName, load: () => Promise<{ findSuites: FindSuites }>): FindSuites {
  return async (discovery) => {
    const isNamed = discovery.overrides.some((override) => override.name === name);
    if (!isNamed && markersOf(discovery.checkout).length === 0) return [];
    const { launchesOf } = await import('./launches.ts');
    if ((await launchesOf(discovery, name)).length === 0) return [];
    return (await load()).findSuites(discovery);
  };
}
