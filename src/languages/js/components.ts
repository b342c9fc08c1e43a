// Vue and Svelte components: scripts inside markup.
export const COMPONENT = '.component';

const SCRIPT = /<script\b((?:"[^"]*"|'[^']*'|[^>"'])*)>(.*?)<\/script\s*>/gis;

export interface Component {
  scripts: { text: string; dialect: string }[];
  markup: string;
}

export function readComponent(source: string): Component {
  const scripts = [...source.matchAll(SCRIPT)].map(([, attributes = '', body = '']) => {
    const external = /\bsrc=(["'][^"']+["'])/.exec(attributes)?.[1];
    const language = /\blang=["']?(tsx?)/.exec(attributes)?.[1] ?? 'js';
    return { text: external ? `import(${external})` : body, dialect: `.${language}` };
  });
  return { scripts, markup: source.replace(SCRIPT, '') };
}
