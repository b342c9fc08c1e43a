import type { Manifests } from '../../manifests.ts';

const NAMES =
  /(?:^|\/)(?:(?:package|package-lock|npm-shrinkwrap)\.json|pnpm-(?:lock|workspace)\.yaml|yarn\.lock|bun\.lockb?)$/;
const PACKAGE_PATCH = /(?:^|\/)patches\/[^/]+[+@]\d[^/]*\.patch$/;

export const jsManifests: Manifests = {
  owns: (path) => NAMES.test(path) || PACKAGE_PATCH.test(path),
  effects: async (edit, context) => (await import('./effects.ts')).jsEffects(edit, context),
};
