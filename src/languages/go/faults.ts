import type { Mutation } from '../../model/fault.ts';
import { faultInFunction, faultInValue, mutateBody, mutateValue, namesCalledIn } from '../brace-faults.ts';
import { orProblem } from '../brace-tokens.ts';
import { type FaultMaker, insertion, PLANTED, swap } from '../fault-maker.ts';
import { type Declaration, type GoFile, parseGo } from './syntax.ts';

export const goFaults: FaultMaker = {
  mutations: (text) =>
    orProblem(
      () => mutate(parseGo(text), text),
      () => [],
    ),
  failingAtLoad: (text) => `${text}\nfunc init() { panic("${PLANTED}") }\n`,
};

function mutate(file: GoFile, text: string): Mutation[] {
  const { tokens, declarations } = file;
  const atLoad = declarations.filter(({ keyword, names }) => keyword === 'var' || names[0] === 'init');
  const calledAtLoad = namesCalledIn(tokens, atLoad);
  const blankImports = [...text.matchAll(/(?<=^\s*)(?:import )?_ "(?!embed|unsafe)[^"]+"/gm)];
  return [
    ...blankImports.map(({ 0: line, index }) => swap('removed_import', index, line, '')),
    ...declarations.flatMap((declaration) => {
      const { keyword, names, body } = declaration;
      const code = tokens.join(declaration);
      if (keyword === 'type') return mutateType(file, declaration, text.length);
      if (body === undefined) return mutateValue(tokens, declaration, faultInValue(code));
      const kind = faultInFunction(code, calledAtLoad.has(names[0] ?? ''));
      return [...mutateBody(tokens, tokens.inside(body), kind), ...mutateSignature(file, declaration, body)];
    }),
  ];
}

function mutateSignature(
  { tokens }: GoFile,
  { from, receiver, names: [name = ''] }: Declaration,
  body: number,
): Mutation[] {
  const type = tokens.all.slice(from, body).findLast(({ text }) => text === 'int');
  // A method that is only called through an interface can go without the compiler's noticing.
  const method = receiver && tokens.at(tokens.after(from + 1));
  return [
    ...(type ? [swap('type', type.start, 'int', 'int64')] : []),
    ...(method ? [swap('definition', method.start, name, `${name}Planted`)] : []),
  ];
}

/** No old trace holds a method that `fmt` or an encoder calls unasked. */
function mutateType({ tokens }: GoFile, declaration: Declaration, end: number): Mutation[] {
  const [name] = declaration.names;
  if (!/^(?:struct|string|u?int\d*|map)$/.test(tokens.text(declaration.from + 1))) return [];
  const tags = tokens.all.slice(declaration.from, declaration.to).flatMap(({ text, start }) => {
    const tag = /^`\w+:"\w+/.exec(text)?.[0];
    return tag ? swap('class_attribute', start, tag, tag + PLANTED) : [];
  });
  const methods = [
    `Error() string { return "${PLANTED}" }`,
    'MarshalJSON() ([]byte, error) { return []byte("0"), nil }',
  ];
  return [...tags, ...methods.map((method) => insertion('definition', end, `\nfunc (${name}) ${method}\n`))];
}
