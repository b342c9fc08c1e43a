import { baseName } from '../../model/paths.ts';

export function isJvmSource(path: string): boolean {
  return /\.(?:java|kt|scala|groovy)$/.test(path);
}

/** The type that a source is named after. */
export function typeNamedBy(path: string): string {
  return baseName(path).replace(/\.\w+$/, '');
}

export function qualify(scope: string, name: string): string {
  return scope ? `${scope}.${name}` : name;
}
