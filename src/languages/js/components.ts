// Vue and Svelte components: scripts inside markup.
export const COMPONENT = '.component';

const SCRIPT = /<script\b((?:"[^"]*"|'[^']*'|[^>"'])*)>(.*?)<\/script\s*>/gis;
const TYPED_MACRO = /\bdefine(?:Props|Emits)<\s*(\w+)/g;

export interface Component {
  /** Vue compiles the type of its props or events into code, and that type may come from another file. */
  compilesImportedTypes: boolean;
  /** Its markup brings in styles or other files. */
  usesAssets: boolean;
  scripts: { text: string; dialect: string }[];
  markup: string;
}

export function readComponent(source: string): Component {
  const scripts = [...source.matchAll(SCRIPT)].map(([, attributes = '', body = '']) => {
    const external = /\bsrc=(["'][^"']+["'])/.exec(attributes)?.[1];
    const language = /\blang=["']?(tsx?)/.exec(attributes)?.[1] ?? 'js';
    return { text: external ? `import(${external})` : body, dialect: `.${language}` };
  });
  const compilesImportedTypes = [...source.matchAll(TYPED_MACRO)].some(
    ([, name = '']) => !new RegExp(`\\b(?:interface ${name}|type ${name} =) \\{`).test(source),
  );
  const markup = source.replace(SCRIPT, '');
  const usesAssets = /\b(?:src|lang)=|@(?:import|use)\b|url\(/.test(markup);
  return { compilesImportedTypes, usesAssets, scripts, markup };
}
