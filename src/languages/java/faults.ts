import type { Mutation } from '../../model/fault.ts';
import { mutateBody, mutateValue } from '../brace-faults.ts';
import { orProblem, type Tokens } from '../brace-tokens.ts';
import { type FaultMaker, insertion, PLANTED, SOUNDS_CACHED, swap } from '../fault-maker.ts';
import { type Member, parseJava, withNested } from './syntax.ts';

export const javaFaults: FaultMaker = {
  mutations: (text, dialect) =>
    dialect === '.java'
      ? orProblem(
          () => mutate(text),
          () => [],
        )
      : [],
  failingAtLoad: (text) => `${text}\n) ${PLANTED}\n`,
};

/** Only the compiler reads these. */
const INERT =
  /^(?:Override|SuppressWarnings|Deprecated|SafeVarargs|FunctionalInterface|Nullable|NonNull|CanIgnoreReturnValue|Documented)$/;

function mutate(text: string): Mutation[] {
  const { tokens, members } = parseJava(text);
  const all = withNested(members);
  const atLoad = all.filter(
    ({ kind, words }) =>
      kind === 'constants' || (kind !== 'method' && kind !== 'type' && words.includes('static')),
  );
  const calledAtLoad = new Set(
    atLoad.flatMap((one) =>
      tokens.positions(one).flatMap((at) => (tokens.text(at + 1) === '(' ? tokens.text(at) : [])),
    ),
  );
  return all.flatMap((member) => {
    const { kind, name, words, annotations, body } = member;
    const removals = annotations.flatMap(({ name, from, to }) => {
      const [start, last] = [tokens.at(from).start, tokens.at(to - 1)];
      return INERT.test(name)
        ? []
        : swap('decorator', start, text.slice(start, last.start + last.text.length), '');
    });
    const code = tokens.join(member);
    if (kind === 'type') return [...removals, ...addOverrides(tokens, member)];
    if (kind === 'method') {
      const isCached = SOUNDS_CACHED.test(code) || /pool/i.test(code);
      const fault = isCached ? 'cached' : calledAtLoad.has(name) ? 'import_time' : 'body';
      const own =
        body === undefined
          ? mutateValue(tokens, member, 'default')
          : mutateBody(tokens, tokens.inside(body), fault);
      return [...removals, ...own];
    }
    // An initialiser may hold whole methods.
    const inside = / return /.test(code) ? mutateBody(tokens, member, 'body') : [];
    const fault = !atLoad.includes(member)
      ? 'class_attribute'
      : /\w \(/.test(code)
        ? 'import_time'
        : 'constant';
    return [
      ...removals,
      ...inside,
      ...mutateValue(tokens, { ...member, from: body ?? member.from }, fault),
      ...hide(tokens, member, words),
    ];
  });
}

/** No old trace holds a method that a collection or a string calls unasked. */
function addOverrides(tokens: Tokens, { words, members, to }: Member): Mutation[] {
  if (!words.includes('class')) return [];
  const methods = {
    toString: `String toString() { return "${PLANTED}"; }`,
    clone: 'Object clone() { return this; }',
  };
  return Object.entries(methods).flatMap(([name, method]) =>
    members.some((member) => member.name === name)
      ? []
      : insertion('definition', tokens.at(to - 1).start, `@Override public ${method}\n`),
  );
}

/** Only reflection can tell a field that has become transient. */
function hide(tokens: Tokens, { kind, from, annotations }: Member, words: readonly string[]): Mutation[] {
  const isPlain =
    kind === 'field' &&
    words.includes('private') &&
    !words.includes('static') &&
    !words.includes('transient');
  return isPlain ? [insertion('type', tokens.at(annotations.at(-1)?.to ?? from).start, 'transient ')] : [];
}
