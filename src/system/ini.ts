/**
 * Reads INI as pytest and Python's configparser do: sections of keys, spelt as written. A value that runs over
 * several lines keeps its line breaks. Only a whole line is a comment. Throws on anything that is not INI.
 */
export function parseIni(text: string): Map<string, Map<string, string>> {
  const sections = new Map<string, Map<string, string>>();
  let section: Map<string, string> | undefined;
  let open: { key: string; indent: number } | undefined;
  const lines = text.replace(/^\uFEFF/, '').split(/\r\n|\r|\n/);
  for (const [index, raw] of lines.entries()) {
    const line = raw.trim();
    if (line === '' || line[0] === '#' || line[0] === ';') continue;
    const problem = (cause: string): Error => new Error(`line ${index + 1}: ${cause}`);
    const indent = raw.length - raw.trimStart().length;
    if (section && open && indent > open.indent) {
      const before = section.get(open.key);
      section.set(open.key, before ? `${before}\n${line}` : line);
      continue;
    }
    const name = /^\[(.+?)\]\s*(?:[#;].*)?$/s.exec(line)?.[1];
    if (name !== undefined) {
      if (sections.has(name)) throw problem(`the section [${name}] appears twice`);
      section = new Map();
      sections.set(name, section);
      open = undefined;
      continue;
    }
    const separator = line.search(/[=:]/);
    if (separator < 1) throw problem('expected `[section]` or `key = value`');
    const key = line.slice(0, separator).trimEnd();
    if (!section) throw problem(`the key "${key}" comes before any section`);
    if (section.has(key)) throw problem(`the key "${key}" appears twice`);
    section.set(key, line.slice(separator + 1).trimStart());
    open = { key, indent };
  }
  return sections;
}
