import type { Language } from '../language.ts';
import { dissectJs } from './anatomy/index.ts';
import { COMPONENT } from './components.ts';
import { DECLARATION_FILE, SOURCE_FILE } from './files.ts';
import { fingerprintJs } from './fingerprint.ts';
import { abilitiesOfAsset, abilitiesOfPackage } from './library.ts';
import { jsManifests } from './manifests/index.ts';
import { outlineJs } from './outline.ts';
import { JsResolver } from './resolver.ts';
import { skipsForGood } from './skips.ts';

export const js: Language = {
  name: 'js',
  owns: (path) => SOURCE_FILE.test(path),
  projectFiles: ['package.json'],
  manifests: jsManifests,
  dialect,
  outline: outlineJs,
  fingerprint: fingerprintJs,
  dissect: dissectJs,
  faultMaker: async () => (await import('./faults.ts')).jsFaults,
  findsNamesByConvention: false,
  tracerNeedsKeepers: false,
  skipsForGood,
  // Compiled to CommonJS, a module with no default export is its own default.
  wholeName: 'default',
  createResolver: (tree, settings, suite) => new JsResolver(tree, settings, suite),
  abilitiesOfPackage,
  abilitiesOfAsset,
};

function dialect(path: string): string {
  if (/\.[cm]?ts$/.test(path)) return DECLARATION_FILE.test(path) ? '.d.ts' : '.ts';
  if (path.endsWith('.tsx')) return '.tsx';
  return /\.(?:vue|svelte)$/.test(path) ? COMPONENT : '.js';
}
