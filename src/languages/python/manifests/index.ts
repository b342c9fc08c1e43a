import type { Manifests } from '../../manifests.ts';

const NAMES =
  /(?:^|\/)(?:pyproject\.toml|setup\.(?:cfg|py)|tox\.ini|(?:uv|poetry|pdm)\.lock|pylock(?:\.[^./]+)?\.toml|Pipfile(?:\.lock)?|environment\.ya?ml)$/;
const REQUIREMENTS =
  /(?:^|\/)(?:(?:[^/]*[-_.])?(?:requirements|constraints)(?:[-_.\d][^/]*)?|requirements\/(?:[^/]+\/)?[^/]+)\.(?:txt|in)$/i;

export const pythonManifests: Manifests = {
  owns: (path) => NAMES.test(path) || REQUIREMENTS.test(path),
  effects: async (edit, context) => (await import('./effects.ts')).pythonEffects(edit, context),
};
