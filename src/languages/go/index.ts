import { parentOf } from '../../model/paths.ts';
import type { Language } from '../language.ts';
import { dissectGo } from './anatomy.ts';
import { isBuilt, isTestFile } from './conditions.ts';
import { abilitiesOfPackage, isStandard } from './library.ts';
import { fingerprintGo, outlineGo } from './outline.ts';
import { GoResolver } from './resolver.ts';

/** A file whose name asks for no tag is built on every system. */
const NO_TAGS: ReadonlySet<string> = new Set();

export const go: Language = {
  name: 'go',
  owns: (path) => path.endsWith('.go'),
  projectFiles: ['go.mod'],
  manifests: {
    owns: (path) => /(?:^|\/)go\.(?:mod|sum|work|work\.sum)$/.test(path),
    effects: async (edit, context) => (await import('./effects.ts')).effectsOf(edit, context),
  },
  dialect: () => '.go',
  outline: outlineGo,
  fingerprint: fingerprintGo,
  dissect: dissectGo,
  faultMaker: async () => (await import('./faults.ts')).goFaults,
  findsNamesByConvention: false,
  tracerNeedsKeepers: false,
  isCompiled: true,
  loadedWith: (path, tree) =>
    tree
      .childrenOf(parentOf(path))
      .filter((other) => other !== path && other.endsWith('.go') && isBuilt(other, undefined, NO_TAGS))
      .filter((other) => isTestFile(path) || !isTestFile(other)),
  createResolver: (tree, _settings, { build }, outlineOf) => new GoResolver(tree, build, outlineOf),
  isStandard,
  abilitiesOfPackage,
};
