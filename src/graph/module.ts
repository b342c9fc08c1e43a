import type { Definition, Import, Outline } from '../languages/outline.ts';
import { addTo } from '../model/collections.ts';

/** A file's outline, indexed by name. */
export interface Module {
  outline: Outline;
  definitions: Map<string, Definition>;
  bindings: Map<string, Binding[]>;
  stars: Import[];
  /** It changes where imports are searched for. */
  reroutes: boolean;
}

export interface Binding {
  local: string;
  entry: Import;
  /** '' for the module itself. */
  imported: string;
}

export function indexOutline(outline: Outline): Module {
  const reroutes = outline.load.can?.includes('reroute') ?? false;
  const module: Module = { outline, definitions: new Map(), bindings: new Map(), stars: [], reroutes };
  for (const entry of outline.imports) {
    if (entry.star) module.stars.push(entry);
    for (const pair of entry.names ?? [])
      addTo(module.bindings, pair[0], { local: pair[0], entry, imported: pair[1] });
  }
  for (const definition of outline.definitions) {
    module.definitions.set(definition.name, definition);
    if (definition.can?.includes('reroute')) module.reroutes = true;
  }
  return module;
}
