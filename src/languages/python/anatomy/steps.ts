// What loading a module does, statement by statement, and member by member in its classes.
import { digest } from '../../../system/files.ts';
import { words } from '../../ability-table.ts';
import { ALL_EXPORTS, type Step } from '../../anatomy.ts';
import { type Import, MAIN, namesBoundBy } from '../../outline.ts';
import { chainAt, closerOf, findOutermost, itemsIn } from '../brackets.ts';
import { canonicalTokens } from '../canonical.ts';
import { importsOf } from '../imports.ts';
import type { Inert } from '../inert.ts';
import { isDocstring, isMainGuard } from '../phases.ts';
import { type Declaration, declarationOf, isForTypeCheckers, type Statement } from '../statements.ts';
import type { Token } from '../tokens.ts';
import { mentionsIn, type Scope, wordImported } from './mentions.ts';
import { docstringOf, isGenerator, type Routines } from './routines.ts';
import { isPlainValue, lookupOf, lookupsIn, lookupsInValue, shapeOf } from './values.ts';

/** Python or a test runner looks these up by itself. */
const FOUND_UNASKED =
  /^(?:[Tt]est|pytest|collect_ignore|(?:set|tear)_?(?:[Uu]p|[Dd]own)|load_tests$|__(?!(?:version|author|license|copyright|date|doc)__)\w+__$)/;
const MEMBER_FOUND_UNASKED =
  /^(?:test|pytest|(?:set|tear)_?(?:[Uu]p|[Dd]own)|__(?:slots|test|init_subclass|class_getitem|set_name|subclasshook)__$)/;
/** Methods that the standard library and common packages call on whatever object has them. */
const PROTOCOL = new Set(
  words(`read read1 readinto readline readlines readable write writelines writable flush close aclose closed seek
    seekable tell truncate fileno isatty name mode encoding errors buffer peek keys values items get update copy
    append extend pop clear send throw filter format default shape dtype`),
);

export interface StepContext {
  scope: Scope;
  routines: Routines;
  inert: Inert;
  hasLazyAnnotations: boolean;
}

interface Owner {
  name: string;
  /** Making the class checks its fields, as `@dataclass` and `__slots__` do. */
  checksFields: boolean;
  /** The order of an enumeration's or a model's fields is a part of their meaning. */
  lastField?: string;
}

type Draft = Omit<Step, 'hash' | 'mentions'> & { text: string; mentions: Iterable<string> };

export class Steps {
  readonly all: Step[] = [];
  readonly #context: StepContext;
  #bound = new Map<string, number>();

  constructor(context: StepContext) {
    this.#context = context;
  }

  addModule(module: readonly Statement[]): void {
    const text = docstringOf({ body: [...module.slice(0, 1)] });
    this.#push({ kind: 'binding', text, binds: bindsOf('__doc__'), mentions: [] });
    for (const statement of module) this.#addStatement(statement);
  }

  #addStatement(statement: Statement, owner?: Owner): void {
    const { tokens } = statement;
    if (isDocstring(statement) || /^(?:pass|\.\.\.)$/.test(tokens[0]?.text ?? '')) return;
    const declaration = declarationOf(statement);
    const imports = owner ? undefined : importsOf(tokens);
    if (isForTypeCheckers(statement)) this.#addEffect({ ...statement, body: [] }, owner);
    else if (declaration?.keyword === 'def') this.#addFunction(statement, declaration, owner);
    else if (declaration && !owner) this.#addClass(statement, declaration);
    else if (imports) for (const entry of imports) this.#addImport(entry);
    else if (!owner && isMainGuard(statement))
      this.#context.routines.define(MAIN, statement, { prefix: '', isInClass: false });
    else if (statement.body) this.#addEffect(statement, owner);
    else this.#addAssignment(statement, owner);
  }

  #addEffect(statement: Statement, owner?: Owner): void {
    const { text, mentions, routines, imports } = this.#context.routines.summarise(statement, owner?.name);
    if (statement.tokens[0]?.text === '__all__')
      for (const { body } of statement.tokens) if (body) mentions.add(`!${body}`).add(`!:${body}`);
    this.#push({ kind: 'effect', text, binds: [], mentions, routines });
    for (const entry of imports) this.#addLinks(entry);
    const name = declarationOf(statement)?.name ?? assignmentIn(statement.tokens)?.name;
    if (name) this.#bind(name);
  }

  #addImport(entry: Import): void {
    this.#addLinks(entry);
    for (const name of namesBoundBy([entry])) this.#bind(name);
  }

  #addLinks(entry: Import): void {
    const text = `import ${entry.specifier}`;
    const word = wordImported(entry, '');
    if (entry.star) this.#push({ kind: 'link', text, binds: [ALL_EXPORTS], mentions: [`&:${word}`] });
    else if (!entry.names) this.#push({ kind: 'link', text, binds: [], mentions: [] });
    for (const [local, imported] of entry.names ?? []) {
      const mention = `:${wordImported(entry, imported)}`;
      this.#push({
        kind: imported && FOUND_UNASKED.test(local) ? 'effect' : 'link',
        text: `${text} ${imported} ${local}`,
        binds: bindsOf(local),
        mentions: [mention, `&${mention}`],
      });
    }
  }

  #addAssignment(statement: Statement, owner?: Owner): void {
    const { name = '', annotation = [], value } = assignmentIn(statement.tokens) ?? {};
    if (!name || !isPlainValue(value ?? []) || isFoundUnasked(name, owner) || owner?.checksFields) {
      this.#addEffect(statement, owner);
      return;
    }
    const evaluated = this.#evaluated([annotation]);
    this.#push({
      kind: 'binding',
      text: `${name} = ${value && lookupOf(value, this.#bound)} after ${owner?.lastField}`,
      binds: bindsOf(name, owner),
      mentions: [...mentionsIn(value ?? [], this.#context.scope), ...evaluated.mentions],
      shape: value ? shapeOf(value) : 'absent',
      lookups: [...lookupsInValue(value ?? [], this.#bound), ...evaluated.lookups],
      notes: canonicalTokens(annotation),
      ...(owner && { owner: owner.name, isImplicit: true }),
    });
    if (owner) owner.lastField = name;
    if (value) this.#bind(name);
  }

  #addFunction(statement: Statement, { name, open }: Declaration, owner?: Owner): void {
    const { scope, routines, inert } = this.#context;
    const { tokens, decorators = [] } = statement;
    const parameters = itemsIn(tokens, open).map(parameterOf);
    const values = [...parameters.map(({ value }) => value), ...decorators.flatMap(argumentsOf)];
    const isInert = decorators.every((decorator) => inert.decorator(decorator, owner && name));
    if (!isInert || !values.every(isPlainValue) || isFoundUnasked(name, owner)) {
      this.#addEffect(statement, owner);
      return;
    }
    const annotations = [
      ...parameters.map(({ annotation }) => annotation),
      tokens.slice(closerOf(tokens, open) + 2),
    ];
    const evaluated = this.#evaluated(annotations);
    const header = [
      ...decorators,
      tokens.slice(0, open),
      ...parameters.flatMap(({ head, value }) => [head, value]),
    ];
    const isAbstract = decorators.some((decorator) => chainAt(decorator, 0).at(-1) === 'abstractmethod');
    const isImplicit = isAbstract || PROTOCOL.has(name) || /^_\w+_$|^_asdict$/.test(name);
    this.#push({
      kind: 'binding',
      text: `${header.map(canonicalTokens).join(',')} ${isGenerator(statement)} ${values.map((value) => lookupOf(value, this.#bound))}`,
      binds: bindsOf(name, owner),
      mentions: [
        ...[...decorators, ...values].flatMap((part) => [...mentionsIn(part, scope)]),
        ...evaluated.mentions,
      ],
      routines: [
        routines.define(name, statement, {
          prefix: owner ? `${owner.name}.` : '',
          isInClass: Boolean(owner),
        }),
      ],
      shape: 'def',
      lookups: [
        ...decorators.flatMap((decorator) => lookupsIn(decorator, this.#bound)),
        ...values.flatMap((value) => lookupsInValue(value, this.#bound)),
        ...evaluated.lookups,
      ],
      notes: `${annotations.map(canonicalTokens)} ${docstringOf(statement)}`,
      ...(owner && { owner: owner.name, ...(isImplicit && { isImplicit }) }),
    });
    this.#bind(name);
  }

  #addClass(statement: Statement, { name, open }: Declaration): void {
    const { scope, inert } = this.#context;
    const { tokens, decorators = [], body = [] } = statement;
    const bases = open < 0 ? [] : itemsIn(tokens, open);
    const isPlain = (decorator: Token[]): boolean =>
      inert.decorator(decorator, undefined) && chainAt(decorator, 0).at(-1) === 'dataclass';
    const callsInBases = bases.some((base) => base.some(({ text }) => text === '('));
    if (!decorators.every(isPlain) || callsInBases || FOUND_UNASKED.test(name)) {
      this.#addEffect(statement);
      return;
    }
    const parts = [...decorators, tokens];
    const hasOneSafeBase = bases.length < 2 && bases.every((base) => base.length === 1 && inert.base(base));
    this.#push({
      kind: hasOneSafeBase && decorators.length === 0 ? 'binding' : 'link',
      text: parts.map(canonicalTokens).join('\n'),
      binds: [...bindsOf(name), ...(bases.length > 0 ? ['.__subclasses__'] : [])],
      mentions: parts.flatMap((part) => [...mentionsIn(part, scope)]),
      shape: `class ${bases.map(canonicalTokens)}`,
      ...(decorators.length > 0 && { checksFields: true }),
      lookups: bases.flatMap((base) => lookupsIn(base, this.#bound)),
      notes: docstringOf(statement),
    });
    const outside = this.#bound;
    this.#bound = new Map(outside);
    const checksFields =
      decorators.length > 0 ||
      tokens.some(({ text }) => text === 'NamedTuple') ||
      body.some((member) => member.tokens[0]?.text === '__slots__');
    const owner = { name, checksFields };
    for (const member of body) this.#addStatement(member, owner);
    this.#bound = outside;
    this.#bind(name);
  }

  /** Annotations are looked up as the module loads, unless it has turned that off. */
  #evaluated(annotations: readonly Token[][]): { mentions: string[]; lookups: string[] } {
    const { hasLazyAnnotations, scope } = this.#context;
    const quoted = annotations.flat().flatMap(({ body }) => body?.match(/[A-Za-z_]\w*/g) ?? []);
    const mentions = annotations
      .flatMap((annotation) => [...mentionsIn(annotation, scope)])
      .filter((one) => !one.startsWith('&'));
    return {
      mentions: [
        ...[...mentions, ...quoted].map((one) => `~${one}`),
        ...(hasLazyAnnotations ? [] : mentions.map((one) => `!${one}`)),
      ],
      lookups: hasLazyAnnotations
        ? []
        : annotations.flatMap((annotation) => lookupsIn(annotation, this.#bound)),
    };
  }

  #bind(name: string): void {
    this.#bound.set(name, (this.#bound.get(name) ?? 0) + 1);
  }

  #push({ text, mentions, lookups, notes, routines, ...step }: Draft): void {
    this.all.push({
      ...step,
      hash: digest(text),
      mentions: [...new Set(mentions)],
      ...(routines?.length && { routines }),
      ...(lookups?.length && { lookups }),
      ...(notes !== undefined && { notes: digest(notes) }),
    });
  }
}

/** A member also goes by its bare name in the rest of its class's body. */
export function bindsOf(name: string, owner?: unknown): string[] {
  return [name, owner ? `.${name}` : `:${name}`];
}

function isFoundUnasked(name: string, owner: Owner | undefined): boolean {
  return (owner ? MEMBER_FOUND_UNASKED : FOUND_UNASKED).test(name);
}

/** `name: annotation = value`, where either of the last two may be absent. */
function assignmentIn(
  tokens: readonly Token[],
): { name: string; annotation: Token[]; value?: Token[] } | undefined {
  const [target, next] = tokens;
  if (target?.kind !== 'name' || !/^[=:]$/.test(next?.text ?? '')) return undefined;
  const equals = findOutermost(tokens, '=');
  return {
    name: target.text,
    annotation: tokens.slice(2, equals < 0 ? undefined : equals),
    value: equals < 0 ? undefined : tokens.slice(equals + 1),
  };
}

function parameterOf(tokens: Token[]): Record<'head' | 'annotation' | 'value', Token[]> {
  const equals = findOutermost(tokens, '=');
  const declared = equals < 0 ? tokens : tokens.slice(0, equals);
  const colon = findOutermost(declared, ':');
  return {
    head: colon < 0 ? declared : declared.slice(0, colon),
    annotation: colon < 0 ? [] : declared.slice(colon + 1),
    value: tokens.slice(declared.length + 1),
  };
}

function argumentsOf(decorator: Token[]): Token[][] {
  const open = findOutermost(decorator, '(');
  return open < 0 ? [] : itemsIn(decorator, open).map((item) => item.slice(findOutermost(item, '=') + 1));
}
