import type { Checkout } from '../checkout/checkout.ts';
import type { ManifestEffect } from '../model/manifest.ts';

/** A side is undefined where the file was added or deleted. */
export interface ManifestEdit {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

export interface ManifestContext {
  checkout: Checkout;
  /** Absolute; may be empty. */
  sitePackages: readonly string[];
  changedPaths: ReadonlySet<string>;
}

/** The manifests and lockfiles of one language. */
export interface Manifests {
  owns(path: string): boolean;
  effects(edit: ManifestEdit, context: ManifestContext): Promise<ManifestEffect[]>;
}
