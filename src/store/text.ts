const MESSAGE_BYTES = 4096;

/** PostgreSQL refuses NUL and SQLite's driver cuts text at it; neither can hold half a surrogate pair. */
export function storable(text: string): string {
  return text.replace(/[\0\p{Cs}]/gu, '\uFFFD');
}

/** At most 4 KB of UTF-8, cut between characters. */
export function storableMessage(message: string): string {
  const text = storable(message.slice(0, MESSAGE_BYTES + 1));
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(MESSAGE_BYTES)).read);
}
