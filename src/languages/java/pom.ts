import { Parser } from 'htmlparser2';

export interface Element {
  name: string;
  attributes: Record<string, string>;
  text: string;
  children: Element[];
}

/** Throws where the text is no POM. */
export function parsePom(text: string): Element {
  const open: Element[] = [{ name: '', attributes: {}, text: '', children: [] }];
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        const element = { name, attributes, text: '', children: [] };
        open.at(-1)?.children.push(element);
        open.push(element);
      },
      ontext(piece) {
        (open.at(-1) as Element).text += piece;
      },
      onclosetag(name, isImplied) {
        if (isImplied && !text.startsWith('/>', parser.endIndex - 1))
          throw new Error(`<${name}> is never closed`);
        const element = open.pop() as Element;
        element.text = element.text.trim();
      },
    },
    { xmlMode: true },
  );
  parser.end(text);
  const [project, more] = open[0]?.children ?? [];
  if (project?.name !== 'project' || more) throw new Error('its root is not one <project>');
  return project;
}

/** The elements at the end of a path of names. */
export function elementsAt(element: Element | undefined, path: string): Element[] {
  return path
    .split('/')
    .reduce(
      (found, name) => found.flatMap(({ children }) => children.filter((child) => child.name === name)),
      element ? [element] : [],
    );
}

export function textAt(element: Element | undefined, path: string): string | undefined {
  return elementsAt(element, path)[0]?.text;
}

/** The elements with a name that fits, however deep. */
export function findAll({ children }: Element, name: RegExp, found: Element[] = []): Element[] {
  for (const child of children) {
    if (name.test(child.name)) found.push(child);
    findAll(child, name, found);
  }
  return found;
}

export function withProfiles(pom: Element): Element[] {
  return [pom, ...elementsAt(pom, 'profiles/profile')];
}
