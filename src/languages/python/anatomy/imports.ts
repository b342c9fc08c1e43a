// An import does two things: it loads a module, which only the first import of it does, and it binds names.
import { ALL_EXPORTS } from '../../anatomy.ts';
import type { Import } from '../../outline.ts';
import { isSelfContained, isStandard } from '../library.ts';
import { wordImported } from './mentions.ts';
import { bindsOf, type Draft, isFoundUnasked } from './names.ts';

/** For an import that always runs. `loaded` holds the specifiers of those above it, and gains its own. */
export function stepsOfImport(entry: Import, line: number, loaded: Set<string>): Draft[] {
  const { specifier, names, star } = entry;
  if (star || !names || names.some(([local]) => isFoundUnasked(local))) return linksOf(entry);
  const isQuiet = isSelfContained(specifier);
  const isOwnPackage = specifier.endsWith('.');
  const modules = isOwnPackage ? names.map(([, name]) => specifier + name) : [specifier];
  const loads = modules.flatMap((module): Draft[] => {
    if (isQuiet || loaded.has(module)) return [];
    loaded.add(module);
    const text = `import ${module}`;
    return [{ kind: 'link', text, binds: [], mentions: [], lookups: [text], line }];
  });
  const bindings = linksOf(entry).map((link, at): Draft => {
    const imported = names[at]?.[1];
    const inner = imported && !isQuiet && !isOwnPackage ? `${specifier}.${imported}` : undefined;
    const lookups = [`import ${specifier} ${imported}`.trim()];
    return {
      ...link,
      isLoose: true,
      source: { specifier, isStandard: isStandard(specifier), inner },
      lookups,
      line,
    };
  });
  return [...loads, ...bindings];
}

/** For an import to which any edit may run or break anything. */
export function linksOf(entry: Import): Draft[] {
  const text = `import ${entry.specifier}`;
  if (entry.star)
    return [{ kind: 'link', text, binds: [ALL_EXPORTS], mentions: [`&:${wordImported(entry, '')}`] }];
  if (!entry.names) return [{ kind: 'link', text, binds: [], mentions: [] }];
  return entry.names.map(([local, imported]) => {
    const mention = `:${wordImported(entry, imported)}`;
    return {
      kind: imported && isFoundUnasked(local) ? 'effect' : 'link',
      text: `${text} ${imported} ${local}`,
      binds: bindsOf(local),
      mentions: [mention, `&${mention}`],
    };
  });
}
