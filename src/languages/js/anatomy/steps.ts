// What loading a file does, statement by statement.
import type * as Oxc from 'oxc-parser';
import { digest } from '../../../system/files.ts';
import { ALL_EXPORTS, type Step } from '../../anatomy.ts';
import type { Import } from '../../outline.ts';
import { RESERVED_NAME } from '../fingerprint.ts';
import { importOf } from '../imports.ts';
import { type Declaration, declarationsIn, HOISTED_CALL, partsOf, shapeOf } from '../phases.ts';
import { chainOf, isErased, type Node, nameOf, withoutTypes } from '../syntax.ts';
import { Writer } from '../writer.ts';
import type { Routines } from './routines.ts';

export class Steps {
  readonly all: Step[] = [];
  readonly #routines: Routines;
  readonly #text: string;
  readonly #declared = new Set(['undefined', 'NaN', 'Infinity']);
  /** In a cycle, these may not be there yet. */
  readonly #imported = new Set<string>();
  /** The step of each import that loads its module, with the names that it binds. */
  readonly #loads = new Map<Step, string[]>();

  constructor(routines: Routines, text: string) {
    this.#routines = routines;
    this.#text = text;
  }

  addStatement(statement: Node): void {
    if (isErased(statement)) return;
    const entry = importOf(statement);
    if (HOISTED_CALL.test(this.#text.slice(statement.start, statement.end))) {
      const summary = this.#routines.summarise(statement);
      this.all.push({
        ...summary,
        kind: 'effect',
        hash: digest(new Writer(true).write(statement)),
        binds: [],
      });
    } else if (entry && !entry.whole) {
      this.#addImport(statement, entry);
    } else if (statement.type === 'ExportDefaultDeclaration') {
      const { declaration } = statement;
      if (isErased(declaration)) return;
      const [name = 'default'] = this.#declare(declaration) ?? [
        this.#define({ name: 'default', node: declaration, value: declaration }),
      ];
      this.#export('default', name);
    } else if (statement.type === 'ExportNamedDeclaration') {
      this.#addExports(statement);
    } else if (!this.#declare(statement)) {
      this.#addEffect(statement);
    }
  }

  #addExports(statement: Oxc.ExportNamedDeclaration): void {
    const { declaration, specifiers } = statement;
    const names = !declaration || isErased(declaration) ? [] : this.#declare(declaration);
    if (!names) this.#addEffect(statement);
    for (const name of names ?? []) this.#export(name, name);
    for (const specifier of specifiers) {
      if (isErased(specifier)) continue;
      this.#routines.writer.names.add(nameOf(specifier.local));
      this.#export(nameOf(specifier.exported), nameOf(specifier.local));
    }
  }

  /** Once all statements are in. TypeScript drops an import whose names no value uses, so their first use loads a module. */
  markIdleImports(): void {
    for (const [step, locals] of this.#loads) {
      if (locals.some((name) => this.#routines.writer.names.has(name))) continue;
      step.hash += ' idle';
      if (!step.takes) continue;
      step.takes.isIdle = true;
      step.lookups = [step.hash];
    }
  }

  #addImport(statement: Node, { specifier, names = [], star }: Import): void {
    const whole = `@${specifier}`;
    const isExport = statement.type !== 'ImportDeclaration';
    const isPlain = !star && names.every(([, imported]) => imported) && !hasOptions(statement);
    const provable = (hash: string, name?: string): Partial<Step> =>
      isPlain ? { hash, lookups: [hash], takes: { specifier, name } } : {};
    const load: Step = {
      kind: 'link',
      hash: digest(new Writer(false).write(statement)),
      binds: star ? [ALL_EXPORTS] : [],
      mentions: star ? [whole] : [],
      ...provable(`load ${specifier}`),
    };
    this.#routines.specifiers.add(specifier);
    this.all.push(load);
    if (!isExport && names.length > 0)
      this.#loads.set(
        load,
        names.map(([local]) => local),
      );
    for (const [local, imported] of names) {
      const ownName = imported ? local : `&${local}`;
      const binds = [isExport ? `:${local}` : ownName];
      // Every module has a `default`, so that name tells nothing apart.
      const mentions = [imported && imported !== 'default' ? `:${imported}` : whole];
      const taking = provable(`take ${imported} from ${specifier}`, imported);
      this.all.push({
        kind: 'link',
        hash: '',
        binds,
        mentions,
        ...taking,
        ...(isPlain && { isLoose: true }),
      });
      if (!isExport) this.#imported.add(local);
    }
  }

  #export(exported: string, local: string): void {
    const kind = RESERVED_NAME.test(`export ${exported}`) ? 'effect' : 'binding';
    const mentions = [local, `&${local}`];
    this.all.push({ kind, hash: `export ${local} as ${exported}`, binds: [`:${exported}`], mentions });
  }

  #addEffect(node: Node, name?: string): void {
    this.all.push({ ...this.#routines.summarise(node, name), kind: 'effect', binds: [] });
  }

  #declare(node: Node): string[] | undefined {
    return declarationsIn(node)?.map((declaration) => this.#define(declaration));
  }

  #define({ name, node, value, keyword = '' }: Declaration): string {
    const lookups: string[] = [];
    if (RESERVED_NAME.test(name) || (value && !this.#isInert(value, lookups))) {
      this.#addEffect(node, name);
    } else {
      const { hash, ...summary } = this.#routines.summarise(node, name);
      const bare = value && withoutTypes(value);
      // Only a constructor can be extended, and what a name stands for is not known here.
      if (bare && 'superClass' in bare && bare.superClass)
        lookups.push(`extends ${chainOf(bare.superClass)}`);
      const shape = `${keyword} ${bare && (chainOf(bare) ?? shapeOf(bare))}`;
      this.all.push({
        ...summary,
        kind: 'binding',
        hash: `${hash} ${keyword} ${lookups}`,
        binds: [name],
        shape,
        lookups,
      });
    }
    this.#declared.add(name);
    return name;
  }

  /** Building the value runs no code. Names that it reads before they are declared go to `lookups`. */
  #isInert(value: Node, lookups: string[]): boolean {
    const bare = withoutTypes(value);
    if (bare.type === 'Identifier') {
      if (!this.#declared.has(bare.name)) lookups.push(bare.name);
      return true;
    }
    // A `Map` of the file's own is not the built-in one.
    const made = bare.type === 'NewExpression' ? (chainOf(bare.callee) ?? '') : '';
    if (this.#declared.has(made) || this.#imported.has(made)) return false;
    return partsOf(bare)?.every((part) => this.#isInert(part, lookups)) ?? false;
  }
}

/** `with { type: 'json' }`, `import defer`, or a query for a bundler. */
function hasOptions(statement: Node): boolean {
  const { attributes, phase, source } = statement as Oxc.ImportDeclaration;
  return attributes.length > 0 || Boolean(phase) || /.[?#!]/.test(source.value);
}
