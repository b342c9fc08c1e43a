import type { Mutation } from '../../model/fault.ts';
import { faultInFunction, faultInValue, mutateBody, mutateValue, namesCalledIn } from '../brace-faults.ts';
import { orProblem, type Tokens } from '../brace-tokens.ts';
import { type FaultMaker, insertion, PLANTED, swap } from '../fault-maker.ts';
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
  const calledAtLoad = namesCalledIn(tokens, atLoad);
  return all.flatMap((member) => {
    const { kind, name, annotations, body } = member;
    const removals = annotations.flatMap(({ name, from, to }) => {
      const [start, last] = [tokens.at(from).start, tokens.at(to - 1)];
      return INERT.test(name)
        ? []
        : swap('decorator', start, text.slice(start, last.start + last.text.length), '');
    });
    const code = tokens.join(member);
    if (kind === 'type') return [...removals, ...addOverrides(tokens, member)];
    if (kind === 'method') {
      const fault = faultInFunction(code, calledAtLoad.has(name));
      const own =
        body === undefined
          ? mutateValue(tokens, member, 'default')
          : mutateBody(tokens, tokens.inside(body), fault);
      return [...removals, ...own];
    }
    // An initialiser may hold whole methods.
    const inside = / return /.test(code) ? mutateBody(tokens, member, 'body') : [];
    const fault = atLoad.includes(member) ? faultInValue(code) : 'class_attribute';
    return [
      ...removals,
      ...inside,
      ...mutateValue(tokens, { ...member, from: body ?? member.from }, fault),
      ...makeTransient(tokens, member),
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
function makeTransient(tokens: Tokens, { kind, from, words, annotations }: Member): Mutation[] {
  const isPlain =
    kind === 'field' &&
    words.includes('private') &&
    !words.includes('static') &&
    !words.includes('transient');
  return isPlain ? [insertion('type', tokens.at(annotations.at(-1)?.to ?? from).start, 'transient ')] : [];
}
