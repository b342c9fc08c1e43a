// What loading a module does, statement by statement, and member by member in its classes.
import { digest } from '../../../system/files.ts';
import { words } from '../../ability-table.ts';
import type { Step } from '../../anatomy.ts';
import { type Import, MAIN, namesBoundBy } from '../../outline.ts';
import { chainAt, findOutermost, itemsIn } from '../brackets.ts';
import { canonicalTokens } from '../canonical.ts';
import { importsOf } from '../imports.ts';
import type { Inert } from '../inert.ts';
import { annotationsOf, parametersOf } from '../parameters.ts';
import { isDocstring, isMainGuard } from '../phases.ts';
import { type Declaration, declarationOf, isForTypeCheckers, type Statement } from '../statements.ts';
import type { Token } from '../tokens.ts';
import { shapeOfComputed } from './computed.ts';
import { linksOf, stepsOfImport } from './imports.ts';
import { mentionsIn, type Scope } from './mentions.ts';
import {
  bindsOf,
  type Draft,
  exportsListedBy,
  isForPytestAlone,
  isFoundUnasked,
  namesServedBy,
  testDefinedBy,
} from './names.ts';
import { docstringOf, isGenerator, type Routines } from './routines.ts';
import { targetsIn } from './stores.ts';
import { isPlainValue, lookupOf, lookupsIn, lookupsInValue, shapeOf } from './values.ts';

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
  /** Making the class checks its fields, as `@dataclass` does. */
  checksFields: boolean;
  /** A value may then clash with a slot. */
  hasSlots: boolean;
  /** The order of an enumeration's or a model's fields is a part of their meaning. */
  lastField?: string;
}

export class Steps {
  readonly all: Step[] = [];
  readonly #context: StepContext;
  /** The specifiers of the imports so far. */
  readonly #loaded = new Set<string>();
  /** How often each name has been given a value so far. */
  #bound = new Map<string, number>();

  constructor(context: StepContext) {
    this.#context = context;
  }

  addModule(module: readonly Statement[]): void {
    const text = docstringOf({ body: [...module.slice(0, 1)] });
    this.#push({ kind: 'binding', text, binds: bindsOf('__doc__'), mentions: [] });
    for (const [at, statement] of module.entries()) {
      const hasElse = /^el(?:se|if)$/.test(module[at + 1]?.tokens[0]?.text ?? '');
      if (isForTypeCheckers(statement) && !hasElse) this.#addSkippedBranch(statement);
      else this.#addStatement(statement);
    }
  }

  #addSkippedBranch({ tokens, first }: Statement): void {
    const mentions = mentionsIn(tokens, this.#context.scope);
    const lookups = [lookupOf(tokens, this.#bound)];
    this.#push({ kind: 'effect', isLoose: true, text: '', binds: [], mentions, lookups, line: first });
  }

  #addStatement(statement: Statement, owner?: Owner): void {
    const { tokens } = statement;
    if (isDocstring(statement) || /^(?:pass|\.\.\.)$/.test(tokens[0]?.text ?? '')) return;
    const declaration = declarationOf(statement);
    const imports = owner ? undefined : importsOf(tokens);
    if (isForTypeCheckers(statement)) this.#addEffect({ ...statement, body: [] }, owner);
    else if (declaration?.keyword === 'def') this.#addFunction(statement, declaration, owner);
    else if (declaration && !owner) this.#addClass(statement, declaration);
    else if (imports) for (const entry of imports) this.#addImport(entry, statement.first);
    else if (!owner && isMainGuard(statement))
      this.#context.routines.define(MAIN, statement, { prefix: '', isInClass: false });
    else if (statement.body) this.#addEffect(statement, owner);
    else this.#addAssignment(statement, owner);
  }

  #addEffect(statement: Statement, owner?: Owner): void {
    const isPytests = isForPytestAlone(statement);
    const { text, mentions, routines, imports } = this.#context.routines.summarise(
      statement,
      owner?.name,
      !isPytests,
    );
    const annotations = isPytests ? annotationsOf(statement.tokens, declarationOf(statement)?.open ?? 0) : [];
    const test = owner ? undefined : testDefinedBy(statement);
    this.#push({
      kind: 'effect',
      text,
      mentions: [...mentions, ...exportsListedBy(statement), ...this.#evaluated(annotations).mentions],
      routines,
      binds: [],
      ...(test && { test, isLoose: true, binds: bindsOf(test) }),
    });
    for (const step of imports.flatMap(linksOf)) this.#push(step);
    const name = declarationOf(statement)?.name ?? assignmentIn(statement.tokens)?.name;
    for (const bound of name ? [name] : namesAssignedBy(statement)) this.#bind(bound);
  }

  #addImport(entry: Import, line: number): void {
    for (const step of stepsOfImport(entry, line, this.#loaded)) this.#push(step);
    for (const name of namesBoundBy([entry])) this.#bind(name);
  }

  #addAssignment(statement: Statement, owner?: Owner): void {
    const { name = '', annotation = [], value } = assignmentIn(statement.tokens) ?? {};
    const isPlain = isPlainValue(value ?? []);
    const computed = isPlain ? undefined : shapeOfComputed(value ?? [], this.#context.inert);
    if (
      !name ||
      !(isPlain || computed) ||
      isFoundUnasked(name, Boolean(owner)) ||
      owner?.checksFields ||
      (value && owner?.hasSlots)
    ) {
      this.#addEffect(statement, owner);
      return;
    }
    const evaluated = this.#evaluated([annotation]);
    this.#push({
      kind: 'binding',
      text: `${name} = ${value && lookupOf(value, this.#bound)} after ${owner?.lastField}`,
      binds: bindsOf(name, Boolean(owner)),
      mentions: [
        ...mentionsIn(value ?? [], this.#context.scope),
        ...evaluated.mentions,
        ...exportsListedBy(statement),
      ],
      shape: computed ?? (value ? shapeOf(value) : 'absent'),
      lookups: [
        ...(computed ? [lookupOf(value ?? [], this.#bound)] : lookupsInValue(value ?? [], this.#bound)),
        ...evaluated.lookups,
      ],
      line: statement.first,
      notes: canonicalTokens(annotation),
      ...(owner && { owner: owner.name, isImplicit: true }),
    });
    if (owner) owner.lastField = name;
    if (value) this.#bind(name);
  }

  #addFunction(statement: Statement, { name, open }: Declaration, owner?: Owner): void {
    const { scope, routines, inert } = this.#context;
    const { tokens, decorators = [] } = statement;
    const parameters = parametersOf(tokens, open);
    const values = [...parameters.map(({ value }) => value), ...decorators.flatMap(argumentsOf)];
    const isInert = decorators.every((decorator) => inert.decorator(decorator, owner && name));
    if (
      !isInert ||
      !decorators.flatMap(argumentsOf).every(isPlainValue) ||
      isFoundUnasked(name, Boolean(owner))
    ) {
      this.#addEffect(statement, owner);
      if (name === '__getattr__' && !owner) this.#addServedNames(statement);
      return;
    }
    // Working a default out is a step of its own, which leaves the rest of the function a binding.
    for (const value of values.filter((one) => !isPlainValue(one)))
      this.#push({
        kind: 'effect',
        text: canonicalTokens(value),
        binds: [],
        mentions: mentionsIn(value, scope),
      });
    const annotations = annotationsOf(tokens, open);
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
      binds: bindsOf(name, Boolean(owner)),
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
        ...values.filter(isPlainValue).flatMap((value) => lookupsInValue(value, this.#bound)),
        ...evaluated.lookups,
      ],
      line: statement.first,
      notes: `${annotations.map(canonicalTokens)}`,
      docs: docstringOf(statement),
      ...(owner && { owner: owner.name, ...(isImplicit && { isImplicit }) }),
    });
    this.#bind(name);
  }

  /** Every import from the module calls its `__getattr__`, but only those that ask for its names get anything. */
  #addServedNames(statement: Statement): void {
    const names = namesServedBy(statement);
    const { routine } = this.#context.routines.definitions.find((one) => one.statement === statement) ?? {};
    if (!names || !routine) return;
    const binds = names.flatMap((name) => bindsOf(name));
    this.#push({ kind: 'binding', text: `${binds}`, binds, mentions: routine.mentions });
    routine.mentions = [];
  }

  #addClass(statement: Statement, { name, open }: Declaration): void {
    const { scope, inert } = this.#context;
    const { tokens, decorators = [], body = [] } = statement;
    const bases = open < 0 ? [] : itemsIn(tokens, open);
    const isPlain = (decorator: Token[]): boolean =>
      inert.decorator(decorator, undefined) && chainAt(decorator, 0).at(-1) === 'dataclass';
    const callsInBases = bases.some((base) => base.some(({ text }) => text === '('));
    if (!decorators.every(isPlain) || callsInBases || isFoundUnasked(name)) {
      this.#addEffect(statement);
      return;
    }
    const parts = [...decorators, tokens];
    const hasOneSafeBase = bases.length < 2 && bases.every((base) => base.length === 1 && inert.base(base));
    const isSafe = hasOneSafeBase && decorators.length === 0;
    this.#push({
      kind: isSafe ? 'binding' : 'link',
      text: parts.map(canonicalTokens).join('\n'),
      binds: [...bindsOf(name), ...(bases.length > 0 ? ['.__subclasses__'] : [])],
      mentions: parts.flatMap((part) => [...mentionsIn(part, scope)]),
      shape: `class ${bases.map(canonicalTokens)}`,
      ...(decorators.length > 0 ? { checksFields: true } : { isLoose: true }),
      lookups: isSafe
        ? bases.flatMap((base) => lookupsIn(base, this.#bound))
        : [lookupOf(tokens, this.#bound)],
      line: statement.first,
      docs: docstringOf(statement),
    });
    const outside = this.#bound;
    this.#bound = new Map(outside);
    const checksFields = decorators.length > 0 || tokens.some(({ text }) => text === 'NamedTuple');
    const owner = {
      name,
      checksFields,
      hasSlots: body.some((member) => member.tokens[0]?.text === '__slots__'),
    };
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

  #push({ text, mentions, lookups, line, notes, docs, routines, ...step }: Draft): void {
    this.all.push({
      ...step,
      hash: digest(text),
      mentions: [...new Set(mentions)],
      ...(routines?.length && { routines }),
      ...(lookups?.length && { lookups, line }),
      ...(notes && { notes: digest(notes) }),
      ...(docs && { docs: digest(docs) }),
    });
  }
}

/** `name: annotation = value`, where either of the last two may be absent. Undefined for `a = b = value`. */
function assignmentIn(
  tokens: readonly Token[],
): { name: string; annotation: Token[]; value?: Token[] } | undefined {
  const [target, next] = tokens;
  if (target?.kind !== 'name' || !/^[=:]$/.test(next?.text ?? '')) return undefined;
  const equals = findOutermost(tokens, '=');
  if (findOutermost(tokens, '=', equals + 1) >= 0) return undefined;
  return {
    name: target.text,
    annotation: tokens.slice(2, equals < 0 ? undefined : equals),
    value: equals < 0 ? undefined : tokens.slice(equals + 1),
  };
}

/** For a simple statement with several targets. What a clause binds, it may not always bind. */
function namesAssignedBy({ tokens, body }: Statement): string[] {
  return body
    ? []
    : targetsIn(tokens).flatMap((target) => (target.length === 1 ? (target[0] as Token).text : []));
}

function argumentsOf(decorator: Token[]): Token[][] {
  const open = findOutermost(decorator, '(');
  return open < 0 ? [] : itemsIn(decorator, open).map((item) => item.slice(findOutermost(item, '=') + 1));
}
