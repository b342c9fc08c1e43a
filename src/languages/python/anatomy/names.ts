// The names that a step binds, and who may find them.
import type { Step } from '../../anatomy.ts';
import { chainAt } from '../brackets.ts';
import { isStandard } from '../library.ts';
import { isDocstring } from '../phases.ts';
import { declarationOf, type Statement } from '../statements.ts';

export type Draft = Omit<Step, 'hash' | 'mentions'> & { text: string; mentions: Iterable<string> };

/** Python or a test runner looks these up by itself. */
const FOUND_UNASKED =
  /^(?:[Tt]est|pytest|collect_ignore|(?:set|tear)_?(?:[Uu]p|[Dd]own)|load_tests$|__(?!(?:version|author|license|copyright|date|doc|all)__)\w+__$)/;
const MEMBER_FOUND_UNASKED =
  /^(?:test|pytest|(?:set|tear)_?(?:[Uu]p|[Dd]own)|__(?:slots|test|init_subclass|class_getitem|set_name|subclasshook)__$)/;
/** They act on their own test alone, unlike a fixture's or a mark that orders tests. */
const DECORATES_A_TEST =
  /(?:^|\.)(?:mark\.(?!(?:order|run|depend\w+|incremental)$)\w+|patch(?:\.\w+)?|given|example|settings|skip\w*)$/;

/** A member also goes by its bare name in the rest of its class's body. */
export function bindsOf(name: string, isMember = false): string[] {
  return [name, isMember ? `.${name}` : `:${name}`];
}

export function isFoundUnasked(name: string, isMember = false): boolean {
  return (isMember ? MEMBER_FOUND_UNASKED : FOUND_UNASKED).test(name);
}

/** Each name in `__all__` must be there, or a star import fails. */
export function exportsListedBy({ tokens }: Statement): string[] {
  if (tokens[0]?.text !== '__all__') return [];
  return tokens.flatMap(({ body }) => (body ? [`!${body}`, `!:${body}`] : []));
}

/** The name of the test function, if an edit to the statement concerns that test alone. */
export function testDefinedBy(statement: Statement): string | undefined {
  const { keyword, name = '' } = declarationOf(statement) ?? {};
  const isAlone = statement.decorators?.every((decorator) =>
    DECORATES_A_TEST.test(chainAt(decorator, 0).join('.')),
  );
  return keyword === 'def' && name.startsWith('test') && isAlone ? name : undefined;
}

/** A test or a fixture that only pytest gets hold of, which reads no annotations. */
export function isForPytestAlone(statement: Statement): boolean {
  const { keyword, name = '' } = declarationOf(statement) ?? {};
  const { decorators = [] } = statement;
  if (keyword !== 'def' || (decorators.length === 0 && !name.startsWith('test'))) return false;
  return decorators.every((decorator) =>
    /^pytest\.(?:fixture|mark\.\w+)$/.test(chainAt(decorator, 0).join('.')),
  );
}

/** For a module's `__getattr__` that compares its argument with literals, and else raises: those literals. */
export function namesServedBy(statement: Statement): string[] | undefined {
  const { tokens, body = [] } = statement;
  const parameter = tokens[(declarationOf(statement)?.open ?? 0) + 1]?.text;
  const names: string[] = [];
  for (const { tokens: line } of body) {
    const [keyword, subject, operator, ...rest] = line.map(({ text }) => text);
    if (isDocstring({ tokens: line }) || (keyword === 'import' && isStandard(subject ?? ''))) continue;
    if (keyword === 'raise' && subject === 'AttributeError') return names;
    const isComparison = /^(?:el)?if$/.test(keyword ?? '') && subject === parameter;
    const isLiteral = rest.every((text) => /^(?:(["'])\w+\1|[,()[\]{}])$/.test(text));
    if (!isComparison || !isLiteral || operator !== (rest.length === 1 ? '==' : 'in')) return undefined;
    names.push(...line.flatMap(({ body: name }) => name ?? []));
  }
  return undefined;
}
