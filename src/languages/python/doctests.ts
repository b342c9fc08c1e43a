import { parseModule, type Statement } from './statements.ts';
import { PythonSyntaxError } from './tokens.ts';

const EXAMPLE = /^[ \t]*>>> ?.*(?:\r?\n[ \t]*\.\.\.(?: .*)?$)*/gm;

/** The code of the `>>>` examples in a text. Each is read alone: some show a syntax error on purpose. */
export function examplesIn(text: string): Statement[] {
  // In a docstring that is not raw, a backslash at the end of a line joins the next one to it.
  const joined = text.replace(/(?<!\\)\\\r?\n(?![ \t]*(?:\.\.\.|>>>))/g, '');
  return (joined.match(EXAMPLE) ?? []).flatMap((example) => {
    const code = example.replace(/^[ \t]*(?:>>>|\.\.\.) ?/gm, '');
    // In a docstring that is not raw, backslashes are doubled.
    return parsed(code) ?? parsed(code.replace(/\\([\\'"])/g, '$1')) ?? [];
  });
}

function parsed(code: string): Statement[] | undefined {
  try {
    return parseModule(code);
  } catch (error) {
    if (error instanceof PythonSyntaxError) return undefined;
    throw error;
  }
}
