import stripJsonComments from 'strip-json-comments';

/** JSON with comments and trailing commas. Undefined for no text, or for text that does not parse. */
export function parseJsonc(text: string | undefined): unknown {
  try {
    return text === undefined ? undefined : JSON.parse(stripJsonComments(text, { trailingCommas: true }));
  } catch {
    return undefined;
  }
}
