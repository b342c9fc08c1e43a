// Without a trace, a Java file counts as a whole, and depends on each file whose types it names.
import { digest } from '../../system/files.ts';
import { orProblem, type Tokens } from '../brace-tokens.ts';
import { CodeBuilder, type Fingerprint, type Outline } from '../outline.ts';
import { ABILITIES_OF_WORDS } from './library.ts';
import { classNamedBy, hasSupertypes, type JavaFile, type Member, parseJava, withNested } from './syntax.ts';

/** The one import of a Java file: all that its `mentions` lead to. */
const MENTIONED = '.';
/** That of a file which cannot be read: all of its module, and of those that it is compiled against. */
export const WHOLE_MODULE = '*';
/** The dialect of Kotlin, Scala and Groovy. */
export const FOREIGN = '.jvm';

/** Annotations that make no test. */
const NO_TEST = /^(?:Override|SuppressWarnings|Deprecated|SafeVarargs|FunctionalInterface|Nullable|NonNull)$/;

export function outlineJava(text: string, dialect: string): Outline {
  const scope = /^\s*package\s+([\w.]+)/m.exec(text)?.[1] ?? '';
  const unread: Outline = {
    imports: [{ specifier: WHOLE_MODULE, whole: true }],
    load: { imports: [0], can: ['read'] },
    definitions: [],
    unit: { scope },
  };
  if (dialect === FOREIGN) return unread;
  return orProblem(
    (): Outline => {
      const file = parseJava(text);
      const code = new CodeBuilder();
      const mentions = [...new Set([...file.imports.map(({ name }) => name), ...readCode(file, code)])];
      code.imports.add(0);
      const types = file.members.filter(({ kind }) => kind === 'type');
      const tests = types.filter((type) => mayBeTest(file.tokens, type)).map(({ name }) => name);
      return {
        imports: [{ specifier: MENTIONED, whole: true }],
        load: code.build([], code.handlesPaths),
        definitions: [],
        unit: { scope: file.packageName, types: types.map(({ name }) => name), mentions, tests },
      };
    },
    (problem) => ({ ...unread, problem }),
  );
}

export function fingerprintJava(text: string, dialect: string): Fingerprint {
  if (dialect === FOREIGN) return { load: digest(text), definitions: [] };
  return orProblem(
    (): Fingerprint => {
      const { tokens } = parseJava(text);
      // The compiler reads Unicode escapes before it finds comments.
      const escapes = tokens.comments.flatMap(({ text }) => text.match(/\\u.{0,4}/g) ?? []);
      return {
        load: digest(`${tokens.join({ from: 0, to: tokens.all.length })}${escapes}`),
        definitions: [],
      };
    },
    (problem) => ({ load: digest(text), definitions: [], problem }),
  );
}

/** Gives `code` the file's abilities and paths, and returns the types that it names. */
function readCode({ tokens, members }: JavaFile, code: CodeBuilder): string[] {
  const mentions: string[] = [];
  // A package-info.java has its annotations before all else.
  for (let at = members[0]?.from ?? 0; at < tokens.all.length; at++) {
    const { kind, text } = tokens.at(at);
    if (kind === 'string' && text[0] === '"') {
      const name = classNamedBy(text);
      if (name) mentions.push(name);
      code.addString(text.slice(1, -1));
    }
    if (kind !== 'name') continue;
    for (const ability of ABILITIES_OF_WORDS.get(text) ?? []) code.can.add(ability);
    if (loadsByComputedName(tokens, at)) code.can.add('import');
    if (text === 'exec' && tokens.text(at - 4) === 'getRuntime') code.can.add('spawn');
    let start = at;
    while (tokens.text(start - 1) === '.' && tokens.isName(start - 2)) start -= 2;
    const isType = /^[^\p{Ll}]/u.test(text) || tokens.text(at - 1) === 'new';
    if (isType && start < at && /^\p{Ll}/u.test(tokens.text(at - 2)))
      mentions.push(tokens.join({ from: start, to: at + 1 }, ''));
    else if (isType && start === at) mentions.push(text);
  }
  return mentions;
}

function loadsByComputedName(tokens: Tokens, at: number): boolean {
  const isLoader =
    tokens.text(at) === 'loadClass' || (tokens.text(at) === 'forName' && tokens.text(at - 2) === 'Class');
  return isLoader && !(tokens.all[at + 2]?.kind === 'string' && /^[,)]$/.test(tokens.text(at + 3)));
}

function isConcrete({ kind, words }: Member): boolean {
  return kind === 'type' && !words.includes('abstract') && /^(?:class|record)$/.test(words.at(-1) ?? '');
}

/** An abstract test may hold the classes that run it, and a runner finds those by themselves. */
function isNestedTest(tokens: Tokens, nested: Member, outer: Member): boolean {
  const isStatic = nested.words.includes('static') || outer.words.includes('interface');
  if (!isConcrete(nested) || !isStatic) return false;
  const header = tokens.join({ from: nested.from, to: nested.body ?? nested.to }).split(' ');
  const marksTests = ({ members }: Member): boolean =>
    members.some(({ annotations }) => annotations.some(({ name }) => name.includes('Test')));
  return marksTests(nested) || (header.includes(outer.name) && marksTests(outer));
}

/** It errs towards yes, since an annotation of the project's own, or a base class, can make a test of anything. */
function mayBeTest(tokens: Tokens, type: Member): boolean {
  if (!isConcrete(type)) return type.members.some((member) => isNestedTest(tokens, member, type));
  return (
    hasSupertypes(tokens, type) ||
    withNested([type]).some(
      ({ kind, name, annotations }) =>
        annotations.some((one) => !NO_TEST.test(one.name)) ||
        (kind === 'method' && /^(?:test|suite$)/.test(name)),
    )
  );
}
