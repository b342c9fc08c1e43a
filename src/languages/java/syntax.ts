// A Java file, as far as its types and their members.
import { type Lexicon, type Range, SourceError, Tokens } from '../brace-tokens.ts';

export interface JavaFile {
  tokens: Tokens;
  packageName: string;
  /** `a.b.Cart`, `a.b.*`, `a.b.Cart.total`. */
  imports: { name: string; isStatic: boolean }[];
  members: Member[];
}

export interface Member extends Range {
  /** `constants` is an enum's list of them, and `block` an initialiser. */
  kind: 'type' | 'method' | 'field' | 'block' | 'constants';
  name: string;
  /** The words before its name, less annotations: modifiers, its keyword or its type. */
  words: string[];
  /** With the simple name of each. */
  annotations: (Range & { name: string })[];
  /** The position of its opening brace, or of a field's equals sign. */
  body?: number;
  /** For a type. */
  members: Member[];
}

const JAVA: Lexicon = {
  string: String.raw`"""[^"\\]*(?:(?:\\[^]|"(?!""))[^"\\]*)*"""|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'`,
};

export function parseJava(text: string): JavaFile {
  const tokens = new Tokens(text, JAVA);
  const file: JavaFile = { tokens, packageName: '', imports: [], members: [] };
  for (const member of membersIn(tokens, { from: 0, to: tokens.all.length }, false)) {
    const [keyword, second] = member.words;
    const start = (member.annotations.at(-1)?.to ?? member.from) + (second === 'static' ? 2 : 1);
    const name = (): string => tokens.join({ from: start, to: member.to - 1 }, '');
    if (keyword === 'package') file.packageName = name();
    else if (keyword === 'import') file.imports.push({ name: name(), isStatic: second === 'static' });
    else file.members.push(member);
  }
  return file;
}

export function membersIn(tokens: Tokens, { from, to }: Range, isEnum: boolean): Member[] {
  const members: Member[] = [];
  let at = from;
  if (isEnum) {
    at = tokens.find({ from, to }, ';');
    members.push({ kind: 'constants', from, to: at, name: '', words: [], annotations: [], members: [] });
  }
  while (at < to) {
    if (tokens.text(at) === ';') at++;
    else {
      const member = memberAt(tokens, { from: at, to });
      members.push(member);
      at = member.to;
    }
  }
  return members;
}

function memberAt(tokens: Tokens, { from, to }: Range): Member {
  const member: Member = { kind: 'field', from, to, name: '', words: [], annotations: [], members: [] };
  let keyword: string | undefined;
  let at = from;
  for (; at < to && !/^[;{=]$/.test(tokens.text(at)); at = tokens.after(at)) {
    const text = tokens.text(at);
    if (text === '@' && tokens.text(at + 1) !== 'interface') {
      const start = at++;
      while (tokens.text(at + 1) === '.') at += 2;
      const name = tokens.text(at);
      if (tokens.text(at + 1) === '(') at++;
      member.annotations.push({ from: start, to: tokens.after(at), name });
    } else if (member.kind !== 'field') {
      // An annotation's element may have an array for its default.
      if (text === 'default') return { ...member, to: Math.min(tokens.find({ from: at, to }, ';') + 1, to) };
    } else if (startsType(tokens, at)) {
      keyword = text;
      Object.assign(member, { kind: 'type', name: tokens.text(at + 1), words: [...member.words, text] });
    } else if (text === '(') {
      Object.assign(member, { kind: 'method', name: member.words.pop() ?? '' });
    } else if (tokens.isName(at)) member.words.push(text);
  }
  if (at >= to) throw new SourceError(`does not parse (line ${tokens.at(from).line})`);
  if (tokens.text(at) !== '{') {
    if (member.kind === 'field') member.name = member.words.at(-1) ?? '';
    const body = tokens.text(at) === '=' ? at : undefined;
    return { ...member, body, to: Math.min(tokens.find({ from: at, to }, ';') + 1, to) };
  }
  const whole = { ...member, body: at, to: tokens.after(at) };
  if (keyword) return { ...whole, members: membersIn(tokens, tokens.inside(at), keyword === 'enum') };
  if (member.kind === 'method') return whole;
  // A record's compact constructor has a name and no parameters.
  const name = member.words.at(-1) ?? 'static';
  return name === 'static' || member.words.includes('module')
    ? { ...whole, kind: 'block' }
    : { ...whole, kind: 'method', name };
}

function startsType(tokens: Tokens, at: number): boolean {
  const text = tokens.text(at);
  if (text === 'record') return tokens.isName(at + 1) && /^[(<]$/.test(tokens.text(at + 2));
  return /^(?:class|interface|enum)$/.test(text) && tokens.text(at - 1) !== '.';
}

/** A type's supertypes, if it names any. */
export function hasSupertypes(tokens: Tokens, { from, body = from }: Member): boolean {
  return tokens.find({ from, to: body }, 'extends', 'implements') < body;
}

export function withNested(members: readonly Member[]): Member[] {
  return members.flatMap((member) => [member, ...withNested(member.members)]);
}

/** The class that a string names in full, as reflection wants it. */
export function classNamedBy(literal: string): string | undefined {
  return /^"((?:[a-z_]\w*[./])+[A-Z]\w*)(?:[$#.][\w$#.()]*)?"$/.exec(literal)?.[1]?.replaceAll('/', '.');
}
