import { opaqueAnatomy } from '../anatomy.ts';
import type { Language } from '../language.ts';

/** Of tests that only a command in the config runs. It owns no file, so none is ever read as its own. */
export const other: Language = {
  name: 'other',
  owns: () => false,
  projectFiles: [],
  manifests: { owns: () => false, effects: async () => [] },
  dialect: () => '',
  outline: () => ({ imports: [], load: {}, definitions: [] }),
  fingerprint: (text) => ({ load: text, definitions: [] }),
  dissect: opaqueAnatomy,
  faultMaker: async () => ({ mutations: () => [], failingAtLoad: (text) => text }),
  findsNamesByConvention: false,
  tracerNeedsKeepers: false,
  createResolver: () => ({ resolve: () => ({ files: [] }) }),
  abilitiesOfPackage: () => [],
};
