// One requirement, as in https://packaging.python.org/specifications/dependency-specifiers/
import type { Requirement } from '../../package-keys.ts';

const NAMED = /^([a-z\d][\w.-]*)\s*(?:\[([^\]]*)\])?\s*(?=$|[(<>=!~;@]|--)(.*)$/is;
const ARCHIVE = /\.(?:whl|zip|tar|tgz|tar\.\w+)$/i;

export interface PythonRequirement extends Requirement {
  /** Without layout: `==1.0`, `>=1,<2`, `@url`. */
  versions: string;
  marker: string;
}

/** As PEP 503 has it: `Foo_Bar` and `foo.bar` are `foo-bar`. */
export function normalise(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '-');
}

/** A path, a bare URL or an option has no name. */
export function parseRequirement(text: string): PythonRequirement {
  const line = text.trim().replace(/\s+/g, ' ');
  const [, name, extras = '', rest = ''] = NAMED.exec(line) ?? [];
  if (name === undefined || ARCHIVE.test(name)) {
    const egg = /^(?:-e |--editable[ =])?[a-z]+(?:\+[a-z]+)?:\/\/.*[#&]egg=([\w.-]+)/i.exec(line)?.[1];
    return { name: egg && normalise(egg), spec: line, versions: line, marker: '' };
  }
  const [required = '', ...options] = ` ${rest}`.replace(/ --hash /g, ' --hash=').split(/ (?=--)/);
  // A URL may hold a semicolon, so there the marker follows a space.
  const [range = '', ...condition] = required.split(rest.startsWith('@') ? / ;|; / : ';');
  const bare = range.replace(/[ ()]/g, '');
  const versions = rest.startsWith('@') ? bare : sortedList(bare);
  const marker = condition.join(';').replaceAll(' ', '').replaceAll("'", '"');
  const spec = [sortedList(normalise(extras.replaceAll(' ', ''))), versions, marker, ...options.sort()].join(
    ' ',
  );
  return { name: normalise(name), spec, versions, marker };
}

/** The logical lines of a requirements file, each with the comments on it and indented below it. */
export function requirementLines(text: string): { line: string; comments: string[] }[] {
  const lines: { line: string; comments: string[] }[] = [];
  let isContinued = false;
  for (const raw of text.split(/\r\n|\r|\n/)) {
    const hash = raw.search(/(?:^|\s)#/);
    const content = (hash < 0 ? raw : raw.slice(0, hash)).trimEnd();
    const continues = hash < 0 && content.endsWith('\\');
    const part = continues ? content.slice(0, -1) : content;
    const last = lines.at(-1);
    if (isContinued && last) last.line += part;
    else if (content.trim()) lines.push({ line: part, comments: [] });
    if (hash >= 0 && !raw.startsWith('#'))
      lines.at(-1)?.comments.push(raw.slice(raw.indexOf('#', hash) + 1).trim());
    isContinued = continues;
  }
  return lines;
}

function sortedList(text: string): string {
  return text.split(',').filter(Boolean).sort().join(',');
}
